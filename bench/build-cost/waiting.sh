# shellcheck shell=bash disable=SC2154,SC2034 # It shares its variables with build-cost.sh.
# The rows that time a whole wait: a first run, a build with a profile, and a costly shape.

# cold COMMAND...: measures it with an empty cache.
cold() {
  rm -rf "$work/cache"
  XDG_CACHE_HOME=$work/cache measure "$@"
}

real_module() { echo "$("$here/scripts/real-module.sh" "$1" "$2" lime1)/lime1/$2.wasm"; }

# first_run_row gofmt-first|ruby-first: from an empty cache to the program's output.
first_run_row() {
  local module round tool command input=$work/input
  if [[ $1 == ruby-first ]]; then
    module=$(real_module ruby sum)
    : >"$input"
  else
    module=$(module_path gofmt)
    printf 'package p\nfunc  f( ) { }\n' >"$input"
  fi
  for ((round = 0; round < ${chosen_rounds:-3}; ++round)); do
    for tool in quick wazero cranelift; do
      case $tool in
        quick) command=("$smelt" run --quick) ;;
        wazero) command=(wazero run) ;;
        cranelift) command=(wasmer run --cranelift --disable-cache) ;;
      esac
      cold "${command[@]}" "$module" <"$input"
      [[ $tool != quick ]] || cp "$work/out" "$work/expected"
      [[ -s $work/out ]] && cmp -s "$work/out" "$work/expected" || outcome=failed
      record "$1" "$tool"
    done
  done
}

# compare_builds ROW MODULE [TRAINING ARGUMENTS...]
compare_builds() {
  local round tool
  "$smelt" profile -o "$work/profile" "${@:2}" >/dev/null </dev/null
  for ((round = 0; round < ${chosen_rounds:-1}; ++round)); do
    for tool in ${chosen_tools:-smelt profile wasmer}; do
      case $tool in
        smelt) cold "$smelt" build "$2" -o "$work/program" ;;
        profile) cold "$smelt" build --profile "$work/profile" "$2" -o "$work/program" ;;
        wasmer) measure wasmer compile -q --llvm "$2" -o "$work/program" ;;
        *) continue ;;
      esac
      record "$1" "$tool"
    done
  done
}

# The programs of the `real` and `large` suites, each trained on its own benchmark.
profiled_row() {
  local name=${1#cpu-}
  case $name in
    ruby) compare_builds "$1" "$(real_module ruby ruby)" ;;
    gofmt) compare_builds "$1" "$(real_module go gofmt)" 0 gofmt 3 ;;
    *) compare_builds "$1" "$(real_module c "$name")" 0 "$name" 3 ;;
  esac
}

# Each shape is built and run under a cap of 2 GB, at a tenth of its size and at its size.
shapes_row() {
  local pair scale
  for pair in nest:2000 loops:500 blocks:15000 values:10000 table:400000 vectors:20000; do
    for scale in 1 10; do
      awk -v shape="${pair%:*}" -v count=$((${pair#*:} * scale / 10)) \
        -f "$here/build-cost/shapes.awk" | wat2wasm - -o "$work/shape.wasm"
      cold prlimit --data=2000000000 "$smelt" run --invoke f "$work/shape.wasm" 1
      record "shape-${pair%:*}" "x$scale" "$(wc -c <"$work/shape.wasm")"
    done
  done
}
