#!/usr/bin/env bash
# ocrmac without its macOS dependencies, so that the Apple Vision adapter is tested against the real library.
set -euo pipefail
cd "$(dirname "$0")/.."
[ -d .tools/ocrmac/ocrmac ] || .venv/bin/pip install -q --no-deps --target .tools/ocrmac -c constraints.txt ocrmac
