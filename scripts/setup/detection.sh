#!/usr/bin/env bash
# For the detector's tests: the cross-check's extractor, a second language, and fonts to draw pages with.
set -euo pipefail
bash "$(dirname "$0")/../apt-install.sh" poppler-utils tesseract-ocr-rus fonts-dejavu-core fonts-noto-core
