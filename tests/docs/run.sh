#!/usr/bin/env bash
# run.sh [PAGE...]: tests the manual, or the blocks of only those pages. main.mjs says how.
set -euo pipefail

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
SMELT_BUILD_DIR=$(realpath "${SMELT_BUILD_DIR:-$here/../../build}")
SMELT=$(realpath "${SMELT:-$SMELT_BUILD_DIR/bin/smelt}")
export SMELT SMELT_BUILD_DIR SMELT_QUIET=1

if ! command -v node >/dev/null; then
  echo "skipped: the manual, since Node is not installed"
  echo "0 passed, 0 failed, 1 skipped"
  exit
fi
exec node "$here/main.mjs" "$@"
