#!/usr/bin/env bash
# For the detector's tests: the cross-check's extractor, and fonts to draw pages with.
set -euo pipefail
bash "$(dirname "$0")/../apt-install.sh" poppler-utils fonts-dejavu-core fonts-noto-core
