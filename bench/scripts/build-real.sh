#!/usr/bin/env bash
# build-real.sh real|large [BUILD...]: builds a suite of real programs, once, and prints its folder.
# A program that cannot be fetched is left out with a warning. If all are, nothing is printed.
set -euo pipefail
scripts=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=bench/scripts/common.sh
source "$scripts/common.sh"

# Each program is "GROUP NAME RECIPE".
case ${1:-} in
  real)
    programs=("real "{zlib,zstd,brotli,sqlite,lua,stb_image,libcxx}" c" "rust markdown rust" "go gofmt go")
    timing=loop
    ;;
  large) programs=("large ruby ruby" "large esbuild esbuild") timing=whole ;;
  *) die "usage: build-real.sh real|large [BUILD...]" ;;
esac
builds=("${@:2}")
((${#builds[@]})) || builds=(lime1 lime1+simd128 native)

lines=() folders=()
for program in "${programs[@]}"; do
  read -r group name recipe <<<"$program"
  if folder=$("$scripts/real-module.sh" "$recipe" "$name" "${builds[@]}"); then
    lines+=("$group $name $name $timing") folders+=("$folder")
  elif (($? == 3)); then
    say "warning: $name is left out, because what it needs could not be fetched"
  else
    die "could not build $name"
  fi
done
((${#folders[@]})) || exit 0

gather_modules() {
  local build folder
  for build in "${builds[@]}"; do
    mkdir -p "$1/$build"
    for folder in "${folders[@]}"; do cp -rl "$folder/$build/." "$1/$build"; done
  done
  printf '%s\n' "smelt-bench-suite 1 ${wasm_builds[*]} native portable" "${lines[@]}" \
    >"$1/programs.txt"
}

suite=$tools/bench/$1/$(echo "${builds[*]} ${lines[*]} ${folders[*]}" | digest)
once "$suite" gather_modules
echo "$suite"
