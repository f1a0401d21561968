#!/usr/bin/env bash
# run.sh SECONDS [LIBFUZZER OPTION...]: fuzzes the translator for that long, then checks that the C
# of every input it accepted compiles without a warning. The corpus and any input that fails stay in
# build/fuzz/, and the next run goes on from there.
set -euo pipefail

if [[ ! ${1:-} =~ ^[1-9][0-9]*$ ]]; then
  echo "usage: tests/fuzz/run.sh SECONDS [LIBFUZZER OPTION...]" >&2
  exit 2
fi
seconds=$1
shift
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
build=${SMELT_BUILD_DIR:-$root/build}
bin=$build/tests/bin
work=$build/fuzz

"$root/dev" build fuzz_translate fuzz_corpus differential
setting() { sed -n "s/^$1:[A-Z]*=//p" "$build/CMakeCache.txt"; }
compiler=$(setting CMAKE_C_COMPILER)
PATH=$(dirname "$compiler"):$PATH # for llvm-symbolizer

rm -rf "$work/seeds" "$work/c"
mkdir -p "$work/corpus"
mapfile -t own < <(find "$root/tests" "$root/examples" -name '*.wat' -o -name '*.wast' | sort)
"$bin/fuzz_corpus" seed "$work/seeds" "${own[@]}" >/dev/null
"$bin/differential" --write "$work/seeds" --modules 150 --functions 1

"$bin/fuzz_translate" -max_total_time="$seconds" -max_len=16384 -len_control=0 -mutate_depth=2 -timeout=20 -rss_limit_mb=4096 \
  -print_funcs=0 -print_final_stats=1 -artifact_prefix="$work/" "$@" "$work/corpus" "$work/seeds"

"$bin/fuzz_corpus" emit "$work/c" "$work/corpus"
find "$work/c" -name '*.c' -print0 | xargs -0 -r -n 1 "$compiler" -fsyntax-only -Wall -Wextra -Werror \
  -I "$root/rt/include" -idirafter "$(setting SMELT_SIMDE_INCLUDE_DIR)"
echo "The C of all of them compiles."
