#!/usr/bin/env bash
# sodium-programs.sh benchmarks|tests SOURCE [--separate|--shared] [--programs A,B] [BUILD...]
#
# Builds libsodium's programs, once, and prints the folder of the suite. With --separate, the default
# for benchmarks, each program is its own BUILD/NAME.wasm. With --shared, the default for tests, all
# are in BUILD/libsodium.wasm, so that each runtime compiles the library once instead of a hundred
# times. Native builds have no suffix.
set -euo pipefail
scripts=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=bench/scripts/common.sh
source "$scripts/common.sh"

kind=$1
[[ -d $2/test/default ]] || die "$2 is not a libsodium source tree"
source_dir=$(cd "$2" && pwd)
guests=$scripts/../guests
shift 2

# Relative names keep this machine's paths out of the programs' assertion messages.
cd "$source_dir/test/default"
names=(*.c)
names=("${names[@]%.c}")
separate=true
[[ $kind != tests ]] || separate=false
builds=()
while (($#)); do
  case $1 in
    --separate) separate=true ;;
    --shared) separate=false ;;
    --programs) IFS=, read -ra names <<<"$2" && shift ;;
    *) builds+=("$1") ;;
  esac
  shift
done
for name in "${names[@]}"; do [[ -f $name.c ]] || die "libsodium has no program $name"; done
if ((${#builds[@]} == 0)); then
  builds=("${wasm_builds[@]}")
  [[ $kind == tests ]] || builds+=(native portable)
fi

# Prints a C file that is the program NAME with its main functions renamed.
adapt_program() {
  echo "#define xmain $1_main"
  if [[ $kind == tests ]]; then
    # Two tests end in _exit, which would lose their output before it is compared.
    printf '%s\n' "#define main $1_test" '#include <unistd.h>' '#define _exit exit'
  else
    echo '#include "sodium/program.h"'
  fi
  echo "#include <$1.c>"
}

argon2=$source_dir/src/libsodium/crypto_pwhash/argon2
has_argon2_fault() { grep -qsF 'z = wasm_u64x2_extmul_low_u32x4(x, y);' "$argon2/blamka-round-wasm32.h"; }

# build_module FOLDER MODULE NAME...
build_module() {
  local work=$1/work output name flags
  output=$1/$2$(module_suffix "$build")
  shift 2
  mkdir "$work"
  for name in "$@"; do adapt_program "$name" >"$work/run_$name.c"; done
  printf '#define PROGRAMS%s\n#include "sodium/%s.c"\n' "$(printf ' PROGRAM(%s)' "$@")" "$kind" \
    >"$work/programs.c"
  [[ $kind == tests ]] || cp "$guests/driver.c" "$work"
  read -ra flags <<<"$(target_flags "$build")"
  if [[ $build == *simd128* && " $* " == *" pwhash_argon2"* ]] && has_argon2_fault; then
    cp "$guests/sodium/argon2_fix.c" "$work"
    flags+=(-idirafter "$argon2" -idirafter "$source_dir/src/libsodium/include/sodium")
  fi
  "$zig" cc "${flags[@]}" -w -I. -I../quirks "-I$guests" "-I$library/include" "$work"/*.c \
    "$library/lib/libsodium.a" -o "$output"
  strip_debug "$output"
  rm -r "$work"
}

build_programs() {
  local name
  library=$("$scripts/sodium-library.sh" "$source_dir" "$build")
  say "Building libsodium's $kind: $build"
  if $separate; then
    for name in "${names[@]}"; do build_module "$1" "$name" "$name"; done
  else
    build_module "$1" libsodium "${names[@]}"
  fi
}

# Prints the line of programs.txt for NAME. The harness's own rules find the other programs that do
# no comparable work.
list_program() {
  local module=libsodium reason=
  if $separate; then module=$1; fi
  case $kind/$1 in
    benchmarks/sodium_core) reason="it only calls functions that do nothing in WebAssembly" ;;
    benchmarks/sodium_utils4) reason="it mostly clears bytes one at a time, which smelt turns into memset" ;;
  esac
  echo "libsodium $1 $module loop${reason:+ \"$reason\"}"
}

key=$({
  toolchain_identity
  declare -f adapt_program build_module
  echo "$separate ${names[*]}"
  cat ./*.[ch] "$guests"/driver.[ch] "$guests"/sodium/*
  cd "$source_dir" && find build.zig src -type f -print0 | LC_ALL=C sort -z | xargs -0 cat
} | digest)
suite=$tools/bench/sodium-$kind/$key
for build in "${builds[@]}"; do once "$suite/$build" build_programs >&2; done
{
  echo "smelt-bench-suite 1 ${wasm_builds[*]} native portable"
  for name in "${names[@]}"; do list_program "$name"; done
} >"$suite/programs.txt"
echo "$suite"
