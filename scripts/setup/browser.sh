#!/usr/bin/env bash
# For the tests of the review page and the report: a real browser.
set -euo pipefail
command -v chromium >/dev/null || bash "$(dirname "$0")/../apt-install.sh" chromium
