#!/usr/bin/env bash
# Runs the Dart and OCaml programs of the gc suite, and Dart's example, on smelt and on Node. Their
# answers must agree. ./dev sets SMELT and puts Node on PATH.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
# shellcheck source=bench/scripts/common.sh
source "$root/bench/scripts/common.sh"
suite=$("$root/bench/scripts/build-gc.sh")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
passed=0 failed=0

# compare MODULE EXECUTABLE ARGUMENT... The third word of a benchmark's line is its time.
compare() {
  local expected found
  expected=$(node --no-warnings "$root/bench/gc/run.mjs" "$1" "${@:3}" | cut -d' ' -f1,2)
  if found=$("${@:2}" | cut -d' ' -f1,2) && [[ -n $found && $found == "$expected" ]]; then
    passed=$((passed + 1))
  else
    echo "FAILED ${*:3}: expected $expected, got $found"
    failed=$((failed + 1))
  fi
}

for module in dart ocaml; do
  "$root/bench/gc/build.sh" "$SMELT" "$suite/gc/$module.wasm" "$work/$module" "$work"
done
while read -r _ name module _; do
  compare "$suite/gc/$module.wasm" "$work/$module" 0 "$name" 1
done < <(tail -n +2 "$suite/programs.txt")

cp -r "$root/examples/dart" "$work/example"
make -s -C "$work/example" "DART=$tools/dart/bin/dart" "SMELT=$SMELT" >/dev/null
compare "$work/example/program.wasm" "$work/example/program" 'Süß ist süß' 'und ist Süß'

echo "$passed passed, $failed failed, 0 skipped"
((failed == 0))
