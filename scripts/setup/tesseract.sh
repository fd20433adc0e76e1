#!/usr/bin/env bash
# Tesseract, with its English and orientation data.
set -euo pipefail
if tesseract --list-langs 2>/dev/null | grep -qx eng; then
  exit 0
elif [ "$(uname)" = Darwin ]; then
  brew install tesseract
else
  bash "$(dirname "$0")/../apt-install.sh" tesseract-ocr tesseract-ocr-eng tesseract-ocr-osd
fi
