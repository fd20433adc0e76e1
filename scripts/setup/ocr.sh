#!/usr/bin/env bash
# For the OCR tests: a tracer that shows no connection is opened, and a font with Greek and Cyrillic.
set -euo pipefail
bash "$(dirname "$0")/../apt-install.sh" strace fonts-dejavu-core
