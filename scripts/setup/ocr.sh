#!/usr/bin/env bash
# For the OCR tests: a tracer that shows no connection is opened, and a second language.
set -euo pipefail
bash "$(dirname "$0")/../apt-install.sh" strace tesseract-ocr-rus
