#!/usr/bin/env bash
# Build the sdist, and the wheel from it. Check what they hold, and try the wheel in a clean environment.
set -euo pipefail
cd "$(dirname "$0")/.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

if ! OCRTRIAGE_MUST_COMPILE=1 .venv/bin/python -m build --no-isolation --outdir "$work" >"$work/log" 2>&1; then
  cat "$work/log" >&2
  exit 1
fi

sources() { (cd src && find ocrtriage -type f ! -name '*.pyc' ! -name '*.so' ! -name '*.c'); }
suffix=$(.venv/bin/python -c 'import sysconfig; print(sysconfig.get_config_var("EXT_SUFFIX"))')
echo "Comparing the wheel with src/: < is missing, > is stray"
diff <(sources | sed "s/\.pxd$/$suffix/" | sort) \
  <(.venv/bin/python -m zipfile -l "$work"/*.whl | awk 'NR > 1 && $1 !~ /\.dist-info\// { print $1 }' | sort)

.venv/bin/python -m venv --without-pip "$work/env"
.venv/bin/pip --python "$work/env" install -q --no-compile -c constraints.txt "$work"/*.whl
"$work/env/bin/python" scripts/try_installation.py

# conda-forge builds Python for an old C library, so it lacks some functions of `os`.
if command -v micromamba >/dev/null; then
  version=$(.venv/bin/python -c 'import sysconfig; print(sysconfig.get_python_version())')
  echo "Trying the wheel under conda-forge's Python $version"
  micromamba create -q -y -p "$work/conda" --override-channels -c conda-forge "python=$version" >/dev/null
  # The same version of Python, so the packages that are installed serve.
  rm "$work"/env/bin/python* "$work/env/pyvenv.cfg"
  "$work/conda/bin/python" -m venv --without-pip "$work/env"
  "$work/env/bin/python" -c 'import sys; assert sys.base_prefix.endswith("/conda"), sys.base_prefix'
  "$work/env/bin/python" scripts/try_installation.py
else
  echo "micromamba is not installed, so the wheel was not tried under conda-forge's Python"
fi
