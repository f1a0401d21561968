#!/usr/bin/env bash
# build-gc.sh: builds the gc suite, once, and prints its folder.
set -euo pipefail
scripts=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=bench/scripts/common.sh
source "$scripts/common.sh"
# shellcheck source=bench/scripts/packages.sh
source "$scripts/packages.sh"

guests=$scripts/../guests/gc
dart=$(conda_program dart dart dart-sdk=3.12.1)
ocaml=$debian/ocaml
install_unstable "$ocaml" js-of-ocaml ocaml binaryen || die "Debian's OCaml is out of reach"

# Node runs it with the JavaScript that Dart writes beside it.
build_dart() {
  "$dart" compile wasm -O2 --no-strip-wasm --no-source-maps "$guests/programs.dart" -o dart.wasm
}

build_ocaml() {
  local program
  mkdir -p scratch/bin
  cd scratch
  for program in ocamlc.opt wasm_of_ocaml wasm-opt wasm-merge wasm-metadce; do
    write_launcher "$ocaml" "$program" "bin/$program"
  done
  OCAMLLIB=$(dirname "$(find "$ocaml/usr/lib" -name stdlib.cma)")
  echo "path=\"$OCAMLLIB\"" >findlib.conf
  export OCAMLLIB OCAMLFIND_CONF=$PWD/findlib.conf PATH=$PWD/bin:$PATH
  cp "$guests/programs.ml" .
  ocamlc.opt -g -I +unix -I +stublibs -no-check-prims unix.cma programs.ml -o ocaml.byte
  wasm_of_ocaml compile --enable wasi --effects=disabled --opt 3 --pretty ocaml.byte -o ocaml.js
  mv ocaml.assets/code*.wasm ../ocaml.wasm
  cd ..
  rm -r scratch
}

build_programs() {
  say "Building the gc suite"
  cd "$1"
  build_dart
  build_ocaml
}

key=$({
  "$dart" --version
  ls "$ocaml/usr/share/doc"
  cat "$0" "$guests"/*
} | digest)
suite=$tools/bench/gc/$key
once "$suite/gc" build_programs >&2
{
  echo "smelt-bench-suite 1 gc"
  grep -ohE "(dart|ocaml)_[a-z]+" "$guests"/programs.* | sed -E 's/([a-z]+)_.*/gc & \1 loop/'
} >"$suite/programs.txt"
echo "$suite"
