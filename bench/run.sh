#!/usr/bin/env bash
# `./dev bench`: installs the other runtimes, builds the suites and runs `smelt bench` on them.
set -euo pipefail
scripts=$(cd "$(dirname "$0")/scripts" && pwd)
# shellcheck source=bench/scripts/common.sh
source "$scripts/common.sh"

usage() {
  cat <<'END'
usage: ./dev bench [OPTIONS...]

With no options: both suites, four builds and every runtime, sampled for at most 18 minutes.

  --quick            the two SIMD builds, for at most 3 minutes
  --tune             native code, smelt and wasm2c on the two SIMD builds, for at most 2 minutes
  --self-check       native code against a copy of itself, which should score 1.00
  --suites A,B       libsodium, general or both
  --builds A,B       of plain, lime1, lime1+simd128 and lime1+simd128+wide_arithmetic
  --sodium-src DIR   any libsodium source tree, instead of 1.0.22
  --separate         a module for each of libsodium's programs, instead of one for all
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
suites=libsodium,general
builds=
sodium_source=
layout=()
preset=(--budget 1080)
runtimes=default
options=()
while (($#)); do
  [[ $1 != --*=* ]] || set -- "${1%%=*}" "${1#*=}" "${@:2}"
  case $1 in
    --suites | --builds | --runtimes | --sodium-src | --variant) (($# > 1)) || die "$1 needs a value" ;;&
    --quick) preset=(--budget 180) builds=${builds:-$simd_builds} ;;
    --tune) preset=(--budget 120) builds=${builds:-$simd_builds} runtimes=native,portable,smelt,wasm2c ;;
    --self-check) preset=() builds=plain runtimes=native,native-copy ;;
    --suites) suites=$2 && shift ;;
    --builds) builds=$2 && shift ;;
    --runtimes) chosen_runtimes=$2 && shift ;;
    --sodium-src) sodium_source=$2 && shift ;;
    --variant) options+=("--variant=$2") && shift ;;
    --separate) layout=(--separate) ;;
    -h | --help) usage && exit ;;
    *) options+=("$1") ;;
  esac
  shift
done

IFS=, read -ra build_list <<<"$builds"
((${#build_list[@]})) || build_list=("${wasm_builds[@]}")
for build in "${build_list[@]}"; do
  [[ " ${wasm_builds[*]} " == *" $build "* ]] || die "no build is named '$build': ${wasm_builds[*]}"
  preset+=(--builds "$build")
done

for suite in ${suites//,/ }; do
  case $suite in
    libsodium)
      [[ -n $sodium_source ]] || sodium_source=$("$scripts/fetch-sodium.sh")
      folder=$("$scripts/sodium-programs.sh" benchmarks "$sodium_source" "${layout[@]}" \
        "${build_list[@]}" native portable)
      ;;
    general) folder=$("$scripts/build-general.sh" "${build_list[@]}" native) ;;
    *) die "no suite is named '$suite': libsodium general" ;;
  esac
  preset+=(--suite "$folder")
done
"$scripts/install-peers.sh"

mkdir -p "$output"
PATH=$tools/peers-bin:$PATH exec "$smelt" bench --cache "$tools/bench/cache" --timeout 20 \
  --runtimes "${chosen_runtimes:-$runtimes}" --json "$output/results.json" \
  --html "$output/report.html" "${preset[@]}" "${options[@]}"
