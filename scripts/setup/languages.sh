#!/usr/bin/env bash
# Tesseract's data for the 22 languages that the published figures cover.
set -euo pipefail
if [ "$(uname)" = Darwin ]; then
  brew install tesseract-lang
else
  bash "$(dirname "$0")/../apt-install.sh" \
    tesseract-ocr-{eng,deu,fra,spa,por,ita,nld,pol,ces,tur,swe,vie,rus,ukr,ell,ara,heb,hin,tha,chi-sim,jpn,kor}
fi
