#!/usr/bin/env bash
# test-sodium.sh [--sodium-src DIR] [--separate] [--programs A,B] [--target TARGET] [BUILD...]
#
# Builds libsodium's test programs as WebAssembly, in all four ways unless BUILDs are named, and runs
# each under the smelt in $SMELT. Each must exit with status 0, having written exactly its .exp file.
# Those for a TARGET of another kind run under QEMU or Wine.
set -euo pipefail
scripts=$(cd "$(dirname "$0")/scripts" && pwd)
# shellcheck source=bench/scripts/common.sh
source "$scripts/common.sh"
# shellcheck source=bench/scripts/emulators.sh
source "$scripts/emulators.sh"

smelt=${SMELT:?set SMELT to the smelt executable}
source_dir=
target=native
layout=()
builds=()
while (($#)); do
  case $1 in
    --sodium-src) source_dir=$2 && shift ;;
    --programs) layout+=("$1" "$2") && shift ;;
    --target) target=$2 && shift ;;
    --separate) layout+=("$1") ;;
    *) builds+=("$1") ;;
  esac
  shift
done
((${#builds[@]})) || builds=("${wasm_builds[@]}")
[[ -n $source_dir ]] || source_dir=$("$scripts/fetch-sodium.sh")
suite=$("$scripts/sodium-programs.sh" tests "$source_dir" "${layout[@]}" "${builds[@]}")
emulator=$(emulator_for "$target")
export emulator
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# run_test NAME MODULE, in the folder of a build. Prints a line that begins with ok or FAIL.
run_test() {
  local status=0
  timeout 1800 "$emulator" "./$2.exe" "$1" >"$1.log" 2>&1 || status=$?
  if ((status != 0)); then
    echo "FAIL ${PWD##*/} $1: status $status $(head -n1 "$1.log")"
  elif ! cmp -s "$1.res" "$1.exp"; then
    echo "FAIL ${PWD##*/} $1: its output is not $1.exp"
  else
    echo ok
  fi
}
export -f run_test

for build in "${builds[@]}"; do
  say "Testing libsodium: $build"
  mkdir "$work/$build"
  cp "$source_dir"/test/default/*.exp "$work/$build"
  for module in "$suite/$build"/*.wasm; do
    "$smelt" build --target "$target" --dir . -o "$work/$build/$(basename "$module" .wasm).exe" "$module"
  done
  # shellcheck disable=SC2016 # The inner shell expands its own arguments.
  tail -n +2 "$suite/programs.txt" | cut -d' ' -f2,3 |
    (cd "$work/$build" && xargs -P "$(nproc)" -L1 bash -c 'run_test "$@"' _) >>"$work/outcomes"
done

grep '^FAIL' "$work/outcomes" || true
passed=$(grep -c '^ok' "$work/outcomes") || true
failed=$(grep -c '^FAIL' "$work/outcomes") || true
echo "$passed passed, $failed failed, 0 skipped"
((failed == 0 && passed > 0))
