#!/usr/bin/env bash
# Build the sdist, and the wheel from it. Check what they hold, and try the wheel in a clean environment.
# Arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
unset PYTHONPATH

build() {
  OCRTRIAGE_MUST_COMPILE=1 .venv/bin/python -m build --no-isolation "$@" --outdir "$work" >"$work/log" 2>&1 ||
    { cat "$work/log" >&2 && exit 1; }
}
ask() { .venv/bin/python -c "import sys, sysconfig; print($1)"; }
suffix=$(ask 'sysconfig.get_config_var("EXT_SUFFIX")')

build --sdist .
mkdir "$work/sdist"
tar -xf "$work"/*.tar.gz -C "$work/sdist" --strip-components 1
# `make develop` has compiled these very sources. Its results go where the build looks, which then keeps them.
built="$work/sdist/build/lib.$(ask 'sysconfig.get_platform() + "-" + sys.implementation.cache_tag')"
mkdir -p "$built"
cp -R build/src "$work/sdist/build"
(cd src && find ocrtriage -name "*$suffix" | tar -cf - -T -) | tar -xmf - -C "$built"
build --wheel "$work/sdist"

sources() { (cd src && find ocrtriage -type f ! -path '*/__pycache__/*' ! -name '*.so' ! -name '*.c'); }
echo "Comparing the wheel with src/: < is missing, > is stray"
diff <({ sources && echo "ocrtriage/_cython_runtime$suffix"; } | sed "s/\.pxd$/$suffix/" | sort) \
  <(.venv/bin/python -m zipfile -l "$work"/*.whl | awk 'NR > 1 && $1 !~ /\.dist-info\// { print $1 }' | sort)
echo "Comparing the sdist's declarations with src/"
diff <(find src -name '*.pxd' | sort) <(cd "$work/sdist" && find src -name '*.pxd' | sort)

.venv/bin/python -m venv --without-pip "$work/env"
.venv/bin/pip --python "$work/env" install -q --no-compile --no-deps --no-index "$work"/*.whl
.venv/bin/python scripts/link_dependencies.py "$work/env"
WHEEL_ENVIRONMENT="$work/env" .venv/bin/pytest -q -n 2 --dist loadfile tests/wheel "$@"

# conda-forge builds Python for an old C library, so it lacks some functions of `os`.
if command -v micromamba >/dev/null; then
  version=$(ask 'sysconfig.get_python_version()')
  echo "Trying the wheel under conda-forge's Python $version"
  micromamba create -q -y -p "$work/conda" --override-channels -c conda-forge "python=$version" >/dev/null
  # The same version of Python, so the packages that are installed serve.
  rm "$work"/env/bin/python* "$work/env/pyvenv.cfg"
  "$work/conda/bin/python" -m venv --without-pip "$work/env"
  "$work/env/bin/python" -c 'import sys; assert sys.base_prefix.endswith("/conda"), sys.base_prefix'
else
  echo "micromamba is not installed, so the wheel is not tried under conda-forge's Python"
fi
"$work/env/bin/python" scripts/try_installation.py
