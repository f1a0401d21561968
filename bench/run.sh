#!/usr/bin/env bash
# `./dev bench`: installs the other runtimes, builds the suites and runs `smelt bench` on them.
set -euo pipefail
scripts=$(cd "$(dirname "$0")/scripts" && pwd)
# shellcheck source=bench/scripts/common.sh
source "$scripts/common.sh"

usage() {
  cat <<'END'
usage: ./dev bench [OPTIONS...]

With no options: every suite but `large` and `gc`, on every runtime, sampled for at most 18 minutes.

  --quick            the SIMD builds of libsodium and general, for at most 3 minutes
  --tune             the same on native code, smelt and wasm2c, for at most 2 minutes
  --self-check       native code against a copy of itself, which should score 1.00
  --suites A,B       of libsodium, general, real and large; large takes long to compile
  --suites gc        Dart and OCaml programs with garbage collection, beside Node
  --builds A,B       of plain, lime1, lime1+simd128 and lime1+simd128+wide_arithmetic;
                     by default real has the middle two, and large has only lime1
  --sodium-src DIR   any libsodium source tree, instead of 1.0.22
  --separate         a module for each of libsodium's programs (the default)
  --shared           one module for them all (the default of --quick, --tune and --self-check)
  --build-cost ...   what compiling costs instead; it comes first, and has its own --help
  --embedding        the cost of a call and of an instance instead, beside stock wasm2c's

Other options go to `smelt bench`. The samples and the report are left in build/bench/.
END
}

[[ ${1:-} != --build-cost ]] || exec "$scripts/../build-cost.sh" "${@:2}"
[[ ${1:-} != --embedding ]] || exec "$scripts/../embedding/run.sh" "${@:2}"

smelt=${SMELT:?run this as ./dev bench}
output=${SMELT_BUILD_DIR:?run this as ./dev bench}/bench
simd_builds=lime1+simd128,lime1+simd128+wide_arithmetic
real_builds=lime1,lime1+simd128
suites='' builds='' sodium_source='' layout=''
brief=false
preset=(--budget 1080)
runtimes=default
options=()
while (($#)); do
  [[ $1 != --*=* ]] || set -- "${1%%=*}" "${1#*=}" "${@:2}"
  case $1 in
    --suites | --builds | --runtimes | --sodium-src | --variant) (($# > 1)) || die "$1 needs a value" ;;&
    --quick) brief=true preset=(--budget 180) ;;
    --tune) brief=true preset=(--budget 120) runtimes=native,portable,smelt,wasm2c,wasm2c-segue ;;
    --self-check) brief=true preset=() builds=${builds:-plain} runtimes=native,native-copy ;;
    --suites) suites=$2 && shift ;;
    --builds) builds=$2 && shift ;;
    --runtimes) chosen_runtimes=$2 && shift ;;
    --sodium-src) sodium_source=$2 && shift ;;
    --variant) options+=("--variant=$2") && shift ;;
    --separate | --shared) layout=$1 ;;
    -h | --help) usage && exit ;;
    *) options+=("$1") ;;
  esac
  shift
done

if $brief; then
  suites=${suites:-libsodium,general} layout=${layout:---shared} usual_builds=$simd_builds
  # This leaves out libsodium's slow programs. The limit holds for every suite of the run.
  if [[ ,$suites, != *,real,* ]]; then
    preset+=(--longest-iteration 10)
  elif [[ ,$suites, == *,libsodium,* ]]; then
    preset+=(--longest-iteration 150)
  fi
else
  suites=${suites:-libsodium,general,real} layout=${layout:---separate} usual_builds=${wasm_builds[*]}
fi
for build in ${builds//,/ }; do
  [[ " ${wasm_builds[*]} " == *" $build "* ]] || die "no build is named '$build': ${wasm_builds[*]}"
done
for suite in ${suites//,/ }; do
  [[ $suite =~ ^(libsodium|general|real|large)$ || $suites == gc ]] ||
    die "no suite is named '$suite': libsodium general real large, or gc by itself"
done

# choose_builds A,B: sets `build_list` to the user's builds or else to these, and has them measured.
choose_builds() {
  local build
  IFS=', ' read -ra build_list <<<"${builds:-$1}"
  for build in "${build_list[@]}"; do preset+=(--builds "$build"); done
}

for suite in ${suites//,/ }; do
  case $suite in
    libsodium)
      choose_builds "$usual_builds"
      [[ -n $sodium_source ]] || sodium_source=$("$scripts/fetch-sodium.sh")
      folder=$("$scripts/sodium-programs.sh" benchmarks "$sodium_source" "$layout" \
        "${build_list[@]}" native portable)
      ;;
    general)
      choose_builds "$usual_builds"
      folder=$("$scripts/build-general.sh" "${build_list[@]}" native)
      ;;
    real)
      choose_builds "$real_builds"
      folder=$("$scripts/build-real.sh" real "${build_list[@]}" native)
      ;;
    large)
      choose_builds lime1
      folder=$("$scripts/build-real.sh" large lime1 native)
      [[ ! -f $folder/lime1/input.js ]] || preset+=(--input "$folder/lime1/input.js")
      # esbuild is written in Go too.
      preset+=(--runtimes-file "$scripts/../build-cost/gofmt.ini")
      ;;
    gc)
      folder=$("$scripts/build-gc.sh")
      export SMELT_GC_SUITE=$scripts/../gc
      preset+=(--runtimes-file "$SMELT_GC_SUITE/runtimes.ini") runtimes=node,node-tiered,smelt
      ;;
  esac
  [[ -z $folder ]] || preset+=(--suite "$folder")
done
"$scripts/install-peers.sh"

mkdir -p "$output"
PATH=$tools/peers-bin:$PATH exec "$smelt" bench --cache "$tools/bench/cache" --timeout 120 --median \
  --runtimes "${chosen_runtimes:-$runtimes}" --json "$output/results.json" \
  --html "$output/report.html" "${preset[@]}" "${options[@]}"
