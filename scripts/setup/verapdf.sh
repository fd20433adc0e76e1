#!/usr/bin/env bash
# veraPDF and its Java for the test of PDF/A copies, from conda-forge into .tools/verapdf.
set -euo pipefail
prefix="$(cd "$(dirname "$0")/../.." && pwd)/.tools/verapdf"
if [ -x "$prefix/bin/verapdf" ] || command -v verapdf >/dev/null; then
  exit 0
fi
if ! command -v micromamba >/dev/null; then
  echo "No micromamba and no verapdf here, so the test that needs veraPDF is skipped, except in CI, where it fails." >&2
  exit 0
fi
echo "Installing veraPDF into $prefix" >&2
micromamba create -q -y -p "$prefix" --override-channels -c conda-forge verapdf >/dev/null
