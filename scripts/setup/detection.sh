#!/usr/bin/env bash
# For the detector's tests: the cross-check's extractor, and programs and fonts to draw pages with.
set -euo pipefail
bash "$(dirname "$0")/../apt-install.sh" poppler-utils ghostscript fonts-dejavu-core fonts-noto-core
