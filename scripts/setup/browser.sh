#!/usr/bin/env bash
# For the tests of the review page and the report: real browsers.
set -euo pipefail
missing=()
command -v chromium >/dev/null || missing+=(chromium)
command -v firefox-esr >/dev/null || command -v firefox >/dev/null || missing+=(firefox-esr)
[ ${#missing[@]} -eq 0 ] || bash "$(dirname "$0")/../apt-install.sh" "${missing[@]}"
