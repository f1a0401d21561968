#!/usr/bin/env bash
# `./dev bench --build-cost`: the time, memory and C that it takes to compile a module.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=bench/scripts/common.sh
source "$here/scripts/common.sh"
# shellcheck source=bench/build-cost/modules.sh
source "$here/build-cost/modules.sh"
# shellcheck source=bench/build-cost/waiting.sh
source "$here/build-cost/waiting.sh"
export LC_ALL=C

usage() {
  cat <<'END'
usage: ./dev bench --build-cost [--tools A,B] [--rounds COUNT] [--limit SECONDS] [ROW...]

Rows (default all):
  hello dprint flite ruby esbuild gofmt   one build
  gofmt-first ruby-first                  from an empty cache to the output, with --quick
  cpu                                     CPU time with a profile and without; or one of cpu-zlib,
                                          cpu-sqlite, cpu-gofmt, cpu-ruby and so on
  change                                  a build after one function has changed
  gofmt-run                               the speed of what gofmt's build made
  functions data nesting shapes           ten times the size
  table                                   measures nothing

  --tools A,B       of smelt, profile, wasm2c, wasm2c-c (its C alone, not compiled) and wasmer
  --rounds COUNT    times each tool this often, in turn (3, or 1 for the long builds)
  --limit SECONDS   stops any one build after this long (1200)

Results gather in build/bench/build-cost/, and the tables go to build/bench/build-cost.md.
END
}

smelt=${SMELT:?run this as ./dev bench --build-cost}
results=${SMELT_BUILD_DIR:?}/bench/build-cost
launch=$SMELT_BUILD_DIR/share/smelt/bench/launch
cpu_rows=(cpu-{zlib,zstd,brotli,sqlite,lua,stb_image,libcxx,gofmt,ruby})
all_rows=(hello dprint flite ruby esbuild gofmt gofmt-first ruby-first "${cpu_rows[@]}" change gofmt-run
  functions data nesting shapes)
rows=() chosen_tools='' chosen_rounds='' limit=1200
while (($#)); do
  [[ $1 != --*=* ]] || set -- "${1%%=*}" "${1#*=}" "${@:2}"
  case $1 in
    --tools | --rounds | --limit) (($# > 1)) || die "$1 needs a value" ;;&
    --tools) chosen_tools=${2//,/ } && shift ;;
    --rounds) chosen_rounds=$2 && shift ;;
    --limit) limit=$2 && shift ;;
    -h | --help) usage && exit ;;
    cpu) rows+=("${cpu_rows[@]}") ;;
    *)
      [[ " ${all_rows[*]} table " == *" $1 "* ]] || die "no row is named '$1': ${all_rows[*]}"
      rows+=("$1")
      ;;
  esac
  shift
done
((${#rows[@]})) || rows=("${all_rows[@]}")
for tool in $chosen_tools; do
  [[ $tool =~ ^(smelt|profile|wasm2c|wasm2c-c|wasmer)$ ]] || die "no tool is named '$tool'"
done
[[ ${chosen_rounds:-1} =~ ^[1-9][0-9]*$ ]] || die "--rounds needs a count, not '$chosen_rounds'"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$results"
[[ ${rows[*]} == table || -d $tools/peers-bin ]] || "$here/scripts/install-peers.sh"
PATH=$tools/peers-bin:$PATH
unset SMELT_CC

# measure COMMAND...: sets `seconds`, `cpu`, `peak` (KiB, of the largest process) and `outcome`.
measure() {
  local status=0 wall
  "$launch" "$work/report" -1 timeout --foreground "$limit" "$@" >"$work/out" 2>"$work/err" ||
    status=$?
  read -r wall cpu peak <"$work/report"
  cpu=$(awk "BEGIN { print $cpu / 1e6 }")
  seconds=$(awk "BEGIN { print $wall / 1e9 }")
  case $status in
    0) outcome=ok ;;
    124) outcome=stopped ;;
    *) outcome=failed && head -n 5 "$work/err" >&2 ;;
  esac
}

# record ROW TOOL [BYTES]: keeps this run's least time. The first field is the format's version.
declare -A least
record() {
  say "$1, $2: $outcome, $seconds s, $((peak / 1024)) MiB"
  if [[ $outcome == ok ]]; then
    awk "BEGIN { exit $seconds > ${least[$1.$2]:-$seconds} }" || return 0
    least[$1.$2]=$seconds
  fi
  echo "1 $1 $2 $outcome $seconds $peak ${3:-0} $cpu" >"$results/$1.$2"
}

# smelt_build ROW MODULE: with the cache of that row, which is kept for `change`.
smelt_build() {
  XDG_CACHE_HOME=$results/$1-cache measure "$smelt" build --trap-unknown-imports "$2" \
    -o "$results/$1-cache/program"
}

cost_smelt() {
  rm -rf "$results/$1-cache"
  mkdir "$results/$1-cache"
  smelt_build "$1" "$2"
  record "$1" smelt "$(c_size "$2")"
}

# The size of the units, from a build whose compiler does nothing but create its output.
c_size() {
  cat >"$work/cc" <<'END'
#!/usr/bin/env bash
[[ ${*: -2:1} == -o ]] || exec clang "$@"
echo >"${*: -1}"
END
  chmod +x "$work/cc"
  rm -rf "$work/sized.src"
  XDG_CACHE_HOME=$work "$smelt" build -g --cc "$work/cc" --trap-unknown-imports "$1" \
    -o "$work/sized" && cat "$work"/sized.src/*.c | wc -c
}

# Stock wasm2c has no host for these modules, so its one file is compiled and not linked.
cost_wasm2c() {
  local tool=${3:-wasm2c} prefix first_seconds first_peak
  prefix=$(dirname "$(realpath "$(command -v wasm2c)")")/..
  : >"$work/guest.c"
  measure wasm2c "$2" -n guest -o "$work/guest.c"
  if [[ $tool == wasm2c && $outcome == ok ]]; then
    first_seconds=$seconds first_peak=$peak
    measure clang -O3 -march=native -ffp-contract=off -w -I"$prefix/include" \
      -c "$work/guest.c" -o "$work/guest.o"
    seconds=$(awk "BEGIN { print $first_seconds + $seconds }")
    peak=$((peak > first_peak ? peak : first_peak))
  fi
  record "$1" "$tool" "$(wc -c <"$work/guest.c")"
}

cost_wasmer() {
  measure wasmer compile -q --llvm "$2" -o "$work/wasmer.wasmu"
  record "$1" wasmer
}

module_row() {
  local module tool round rounds=3 default="smelt wasm2c wasmer"
  module=$(module_path "$1")
  # Stock wasm2c makes over 70 MB of C for these, too much for one compiler.
  [[ ! $1 =~ ^(ruby|esbuild|gofmt)$ ]] || rounds=1 default="smelt wasm2c-c wasmer"
  for ((round = 0; round < ${chosen_rounds:-$rounds}; ++round)); do
    for tool in ${chosen_tools:-$default}; do
      if [[ $tool == profile ]]; then
        continue
      elif [[ $tool != smelt ]] && ! command -v "${tool%-c}" >/dev/null; then
        say "$1, $tool: skipped, since it is not installed"
      elif [[ $tool == wasm2c-c ]]; then
        cost_wasm2c "$1" "$module" "$tool"
      else
        "cost_$tool" "$1" "$module"
      fi
    done
  done
}

need_gofmt() { [[ -x $results/gofmt-cache/program ]] || cost_smelt gofmt "$(module_path gofmt)"; }

change_row() {
  need_gofmt
  change_one_function "$(module_path gofmt)" "$work/changed.wasm"
  rm -rf "$results/change-cache"
  cp -a "$results/gofmt-cache" "$results/change-cache"
  smelt_build change "$work/changed.wasm"
  record change smelt
  rm -rf "$results/change-cache"
}

# `smelt bench` interleaves the runtimes, and checks their output against the native program's.
gofmt_run_row() {
  local folder
  folder=$(gofmt_folder)
  "$smelt" bench --cache "$tools/bench/cache" --compile-timeout "$limit" --fresh -n 8 \
    --runtimes-file "$here/build-cost/gofmt.ini" \
    --native "$folder/gofmt" --input "$folder/input.go" --json "$results/gofmt-run.json" \
    --markdown "$results/gofmt-run.md" "$folder/gofmt.wasm" >&2
}

scaling_row() {
  local round scale
  for scale in 1 10; do scaled_module "$1" "$scale" "$work/x$scale.wasm"; done
  for ((round = 0; round < ${chosen_rounds:-3}; ++round)); do
    for scale in 1 10; do
      measure "$smelt" translate "$work/x$scale.wasm" -o "$work/scaled.c"
      record "$1" "x$scale"
    done
  done
}

for row in "${rows[@]}"; do
  case $row in
    table) ;;
    *-first) first_run_row "$row" ;;
    cpu-*) profiled_row "$row" ;;
    shapes) shapes_row ;;
    change) change_row ;;
    gofmt-run) gofmt_run_row ;;
    functions | data | nesting) scaling_row "$row" ;;
    *) module_row "$row" ;;
  esac
done
find "$results" -maxdepth 1 -type f ! -name 'gofmt-run.*' ! -name '*.wasmu' -exec cat {} + |
  awk -f "$here/build-cost/tables.awk" | tee "$results.md"
