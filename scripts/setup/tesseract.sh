#!/usr/bin/env bash
# Tesseract, with its data for orientation and for the 22 languages that the published figures cover.
set -euo pipefail
present=$(tesseract --list-langs 2>/dev/null || true)
missing=()
for name in osd eng deu fra spa por ita nld pol ces tur swe vie rus ukr ell ara heb hin tha chi_sim jpn kor; do
  grep -qx "$name" <<<"$present" || missing+=("tesseract-ocr-${name/_/-}")
done
if [ ${#missing[@]} -eq 0 ]; then
  exit 0
elif [ "$(uname)" = Darwin ]; then
  brew install tesseract tesseract-lang
else
  bash "$(dirname "$0")/../apt-install.sh" tesseract-ocr "${missing[@]}"
fi
