# shellcheck shell=bash disable=SC2154 # name, build and guests are set by real-module.sh.
# Ruby, of the large suite: the module that its makers publish, and conda-forge's native build.
# It runs the script guests/large/$name.rb.

fetch() {
  module=$(npm_file @ruby/3.4-wasm-wasi@2.10.1 dist/ruby.wasm) &&
    ruby=$(conda_program ruby ruby ruby=3.4) &&
    merge=$(conda_program binaryen wasm-merge binaryen=121) || exit "$unavailable"
}

identity() {
  echo "$module"
  "$ruby" --version
  declare -f print_stubs print_command build_module
  cat "$guests"/large/{ruby.wat,"$name.rb"}
}

# print_stubs IMPORTED_MODULE: the script calls no JavaScript, so each function only returns zero.
print_stubs() {
  for section in Type Import; do wasm-objdump -x -j "$section" "$module"; done | awk -v from=" <- $1." '
    $2 ~ /^type\[/ {
      type = $0
      sub(/^[^(]*\(/, "(param ", type)
      gsub(/,/, "", type)
      sub(/-> nil/, "", type)
      sub(/-> i32/, "(result i32) i32.const 0", type)
      types["sig=" count++] = type
    }
    at = index($0, from) { printf "(func (export \"%s\") %s)\n", substr($0, at + length(from)), types[$3] }'
}

print_command() {
  local script=$guests/large/$name.rb
  cat "$guests/large/ruby.wat"
  echo "(global \$script_size i32 (i32.const $(wc -c <"$script")))"
  echo "(data \$script \"$(od -An -v -tx1 "$script" | tr -d '\n' | tr ' ' '\134')\")"
}

build_module() {
  local part parts=()
  cd "$1" || exit
  case $build in
    native) write_native "$name" "$ruby" --disable-gems -e "$(<"$guests/large/$name.rb")" ;;
    lime1)
      say "Making a command of Ruby"
      print_command | wat2wasm - -o command.part
      for part in rb-js-abi-host canonical_abi; do
        print_stubs "$part" | wat2wasm - -o "$part.part"
        parts+=("$part.part" "$part")
      done
      # There are two memories until the import is joined to Ruby's own.
      "$merge" -g --enable-{bulk-memory,nontrapping-float-to-int,sign-ext,multivalue,reference-types} \
        --enable-multimemory "$module" ruby command.part command "${parts[@]}" -o merged.part >/dev/null
      # A module that exports _initialize is taken for a library.
      LC_ALL=C sed 's/\x0b_initialize\x00/\x0b.initialize\x00/' merged.part >"$name.wasm"
      rm ./*.part
      ;;
  esac
}
