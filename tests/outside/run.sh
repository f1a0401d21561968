#!/usr/bin/env bash
# `./dev fuzz`: compares smelt with V8 on modules from other people's generators. --help lists the
# options. ./dev puts the tools on PATH.
set -euo pipefail

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
export SMELT_BUILD_DIR=${SMELT_BUILD_DIR:-$here/../../build}
SMELT=$(realpath -s "$(command -v "${SMELT:-$SMELT_BUILD_DIR/bin/smelt}")")
export SMELT XDG_CACHE_HOME=$SMELT_BUILD_DIR/tests/cache
export ZIG_GLOBAL_CACHE_DIR=$SMELT_BUILD_DIR/tests/zig-cache

if ! [[ $(node --version 2>/dev/null) =~ ^v([0-9]+) ]] || ((BASH_REMATCH[1] < 26)); then
  echo "skipped: all modules, since Node 26 or later is not installed"
  echo "0 passed, 0 failed, 1 skipped"
  exit
fi

# Only V8's simple compiler runs, and a module may have both forms of exceptions, as Binaryen's do.
exec node --no-wasm-tier-up --no-wasm-dynamic-tiering --wasm-allow-mixed-eh-for-testing \
  "$here/main.mjs" "$@"
