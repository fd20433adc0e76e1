#!/usr/bin/env bash
# Fuzz a target under AddressSanitizer and UBSan: fuzz/run.sh scanner|fonts|pixels|words|lines|traineddata [SECONDS]
# It needs clang with its sanitizer libraries, and atheris in .venv. Finds land in build/fuzz.
set -euo pipefail
cd "$(dirname "$0")/.."
python=$PWD/.venv/bin/python
mkdir -p build/fuzz
sanitizers="-fsanitize=address,undefined,float-cast-overflow,fuzzer-no-link -fno-sanitize=function,vptr"
CC=clang LDSHARED="clang -shared" CFLAGS="-O1 $sanitizers -fno-sanitize-recover=all" \
  "$python" setup.py -q build --build-lib build/fuzz/lib --build-temp build/fuzz/temp
runtime=$("$python" -c 'import atheris; print(atheris.path())')/asan_with_fuzzer.so
PYTHONPATH=build/fuzz/lib PYTHONMALLOC=malloc LD_PRELOAD=$runtime ASAN_OPTIONS=detect_leaks=0 \
  "$python" fuzz/fuzz.py "$1" "build/fuzz/$1" -max_total_time="${2:-600}" -max_len=1500 -timeout=20 \
  -artifact_prefix=build/fuzz/ -print_final_stats=1
