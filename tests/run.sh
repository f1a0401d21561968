#!/usr/bin/env bash
# `./dev test`: runs every suite, and ends with one line of totals. ./dev sets the SMELT variables.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# shellcheck source=bench/scripts/emulators.sh
source "$root/bench/scripts/emulators.sh"
logs=$SMELT_BUILD_DIR/tests/logs
oldest_clang=clang-14
passed=0 failed=0 skipped=0

case "$*" in
  "") full=false ;;
  --full) full=true ;;
  *)
    echo "usage: ./dev test [--full]" >&2
    exit 2
    ;;
esac

# record SUITE PASSED FAILED SKIPPED
record() {
  printf '%-52s %6d passed %4d failed %5d skipped\n' "$@"
  passed=$((passed + $2)) failed=$((failed + $3)) skipped=$((skipped + $4))
}

skip_suite() {
  printf '%-52s skipped: %s\n' "$1" "$2"
  skipped=$((skipped + 1))
}

# run_counted SUITE LOG COMMAND...
# For a command whose last line is its totals. If it fails without counting a failure, that is one.
run_counted() {
  local suite=$1 log=$2 status=0 counts=(0 1 0)
  shift 2
  "$@" >"$log" 2>&1 || status=$?
  if [[ $(tail -n 1 "$log") =~ ^([0-9]+)\ passed,\ ([0-9]+)\ failed,\ ([0-9]+)\ skipped$ ]]; then
    counts=("${BASH_REMATCH[@]:1}")
  fi
  ((status == 0 || counts[1] > 0)) || counts[1]=1
  ((counts[1] == 0)) || sed '/ skipped, from line /d' "$log"
  record "$suite" "${counts[@]}"
}

run_google_tests() {
  local list=$SMELT_BUILD_DIR/tests/programs.txt name log bad
  # shellcheck disable=SC2016 # the inner shell expands these
  xargs -P "$SMELT_JOBS" -n 1 bash -c \
    '"$1/bin/$2" --gtest_color=no >"$1/logs/$2.log" 2>&1 || touch "$1/logs/$2.failed"' \
    - "$SMELT_BUILD_DIR/tests" <"$list"
  while read -r name; do
    log=$logs/$name.log
    bad=$(grep -acE '^\[  FAILED  \] .* ms\)$' "$log" || true)
    if [[ -e $logs/$name.failed ]]; then
      sed -E '/^\[       OK \]|^\[----------\]|^$/d' "$log"
      ((bad > 0)) || bad=1
    fi
    record "$name" "$(grep -acE '^\[       OK \]' "$log" || true)" "$bad" \
      "$(grep -acE '^\[  SKIPPED \] .* ms\)$' "$log" || true)"
    sed -nE '/: Skipped$/{n;s/^/  skipped: /p}' "$log" | sort -u
  done <"$list"
}

# wast_in DIRECTORY ARGUMENTS...
wast_in() {
  (cd "$1" && XDG_CACHE_HOME=$SMELT_BUILD_DIR/tests/cache \
    ZIG_GLOBAL_CACHE_DIR=$SMELT_BUILD_DIR/tests/zig-cache "$SMELT" wast -j "$SMELT_JOBS" "${@:2}")
}

# What is skipped must be exactly what the list says.
check_skips() {
  local list=$root/tests/spec-skips.txt found=$logs/spec-skips.txt
  {
    sed -n '/^#/p' "$list"
    sed -n '/ skipped, from line /p' "$1"
  } >"$found"
  diff -u "$list" "$found" && return 0
  echo "The skipped commands changed. If that is right: cp $found $list"
  record "the list of skips" 0 1 0
}

# run_own_scripts [OPTION...]
run_own_scripts() {
  local options="$*" own=(tests)
  if [[ $options == --target=arm-* || $options == --target=x86-* ]]; then
    mapfile -t own < <(cd "$root" && find tests -name '*.wast' ! -name whole_address_space.wast)
    skip_suite "whole_address_space.wast $options" "a 32-bit machine has no room for 4 GiB"
  fi
  run_counted "tests/**/*.wast $options" "$logs/wast${options// /}-own.log" \
    wast_in "$root" "$@" "${own[@]}"
}

# run_scripts [OPTION...]
run_scripts() {
  local options="$*" suite log
  log=$logs/wast${options// /}
  run_own_scripts "$@"
  for suite in cases spec; do
    if [[ ! -d $SMELT_SHARED/$suite ]]; then
      skip_suite "$suite $options" "$SMELT_SHARED/$suite is missing"
      continue
    fi
    run_counted "$suite $options" "$log-$suite.log" wast_in "$SMELT_SHARED" "$@" "$suite"
    [[ $suite != spec ]] || check_skips "$log-$suite.log"
  done
}

# Says that the compiler's scripts are skipped if it is not installed.
has_compiler() {
  [[ $1 != default ]] || return 0
  command -v "$1" >/dev/null && return 0
  skip_suite "scripts with $1" "$1 is not installed"
  return 1
}

# An old clang differs most where it optimises least: it makes fewer calls into jumps.
run_oldest_clang() {
  has_compiler "$oldest_clang" || return 0
  run_own_scripts "--cc=$oldest_clang" -O0
  run_own_scripts "--cc=$oldest_clang" -O1
}

# The quick tier has a code generator of its own, and split functions have their own C.
run_tiers() {
  run_scripts --quick
  run_own_scripts --quick --bounds=explicit
  run_own_scripts --part-size=20
  $full || return 0
  run_scripts --quick --bounds=explicit --interruptible
  run_scripts --part-size=20
  if has_compiler gcc; then run_scripts --quick --cc=gcc; fi
}

# The scripts of the specification that have objects, with a collection before each allocation.
run_collecting_always() {
  local options="--collect-always $*" scripts=("$root/tests/features/objects.wast")
  if [[ -d $SMELT_SHARED/spec ]]; then
    mapfile -t -O 1 scripts < <(grep -rlE '\((struct|array) |ref\.i31|_extern|_any' "$SMELT_SHARED/spec")
  else
    skip_suite "spec $options" "$SMELT_SHARED/spec is missing"
  fi
  run_counted "scripts with GC $options" "$logs/wast${options// /}.log" \
    wast_in "$root" --collect-always "$@" "${scripts[@]}"
}

run_matrix() {
  local compiler bounds level options
  for compiler in default gcc "$oldest_clang"; do
    has_compiler "$compiler" || continue
    for bounds in guard explicit; do
      for level in -O0 -O3; do
        [[ "$compiler $bounds $level" != "default guard -O3" ]] || continue
        options=("--bounds=$bounds" "$level")
        [[ $compiler == default ]] || options+=("--cc=$compiler")
        run_scripts "${options[@]}"
      done
    done
  done
}

# A program from `smelt build` says so itself if this processor is too old for it.
lacks_instructions() {
  local program=$logs/hello-$1
  XDG_CACHE_HOME=$SMELT_BUILD_DIR/tests/cache \
    "$SMELT" build --cpu "$1" -o "$program" "$root/examples/hello.wat" || return 1
  [[ $("$program" 2>&1) == *"this processor lacks instructions"* ]]
}

# Each level of x86-64 gives the compilers other instructions to fold an access into. All other runs
# are for `native`.
run_processors() {
  local cpu
  for cpu in x86-64 x86-64-v3 x86-64-v4; do
    if [[ $(uname -m) != x86_64 ]] || lacks_instructions "$cpu"; then
      skip_suite "scripts with --cpu=$cpu" "this processor cannot run them"
      continue
    fi
    run_scripts "--cpu=$cpu"
    if has_compiler gcc; then run_scripts "--cpu=$cpu" --cc=gcc; fi
  done
}

# Ten batches, so that each choice of tier and bounds checks has one.
run_outside_modules() {
  local log=$logs/outside.log
  run_counted "outside modules against V8" "$log" \
    "$root/tests/outside/run.sh" --seed 0 --count 400 --batch 40 --shrink 1 --shrink-seconds 60
  sed -n 's/^skipped: /  &/p' "$log"
}

run_verdicts() {
  local log=$logs/verdicts.log
  run_counted "verdicts against V8 and wabt" "$log" "$SMELT_BUILD_DIR/tests/bin/verdicts"
  sed -n 's/^skipped: /  &/p' "$log"
}

# Says that the target's suites are skipped if nothing here runs its programs.
can_run() {
  local emulator
  emulator=$(emulator_for "$1")
  command -v "$emulator" >/dev/null && return 0
  skip_suite "$1" "$emulator is not installed"
  return 1
}

run_target_samples() {
  local target
  for target in x86_64-windows-gnu s390x-linux-musl; do
    can_run "$target" || continue
    run_counted "a sample --target=$target" "$logs/sample-$target.log" wast_in "$root" \
      "--target=$target" tests/targets/machines.wast tests/features/{objects,other_machines,threads}.wast
  done
}

run_targets() {
  local target zig=$SMELT_ZIG
  for target in $("$SMELT" targets | awk '$2 == 2 { print $1 }'); do
    can_run "$target" || continue
    [[ $target != powerpc64le-* ]] || SMELT_ZIG=${SMELT_ZIG_PPC64LE:-$zig}
    run_scripts "--target=$target"
    run_collecting_always "--target=$target"
    run_counted "libsodium --target=$target" "$logs/libsodium-$target.log" \
      env ZIG_GLOBAL_CACHE_DIR="$SMELT_BUILD_DIR/tests/zig-cache" \
      "$root/bench/test-sodium.sh" --target "$target" lime1+simd128+wide_arithmetic
    SMELT_ZIG=$zig
  done
}

# Other languages' compilers go on PATH for the manual too.
run_toolchains() {
  local bin
  if bin=$("$root/tests/toolchains/install.sh"); then
    ln -sf "$SMELT_ZIG" "$bin/zig"
    PATH=$bin:$PATH
    run_counted toolchains "$logs/toolchains.log" "$root/tests/toolchains/run.sh"
  else
    skip_suite toolchains "Go and Rust could not be installed"
  fi
}

# Each program's answer must be the same on smelt as on Node.
run_gc_programs() {
  run_counted "Dart and OCaml" "$logs/gc-programs.log" "$root/tests/toolchains/gc.sh"
}

run_manual() {
  run_counted "the manual" "$logs/docs.log" "$root/tests/docs/run.sh"
  sed -n 's/^skipped: /  &/p' "$logs/docs.log"
}

rm -rf "$logs"
mkdir -p "$logs"
# Wine sets itself up on its first run, and fails any program that starts meanwhile.
if command -v wine >/dev/null; then wine cmd /c exit >"$logs/wine.log" 2>&1 || true; fi
run_google_tests
run_counted differential "$logs/differential.log" "$SMELT_BUILD_DIR/tests/bin/differential"
run_counted "the weakening patches apply" "$logs/weaken.log" \
  "$root/tests/differential/weaken.sh" --check
run_outside_modules
run_verdicts
if $full; then run_toolchains; fi
run_manual
run_scripts
run_oldest_clang
run_tiers
run_collecting_always
if has_compiler gcc; then run_collecting_always --cc=gcc; fi
run_target_samples
if $full; then
  run_matrix
  run_processors
  run_counted "weakened guards" "$logs/weakened.log" "$root/tests/differential/weaken.sh"
  run_counted libsodium "$logs/libsodium.log" "$root/bench/test-sodium.sh"
  run_counted "constant time" "$logs/constant-time.log" "$root/tests/constant_time/run.sh"
  run_gc_programs
  run_targets
fi
echo "$passed passed, $failed failed, $skipped skipped"
((failed == 0))
