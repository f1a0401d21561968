#!/usr/bin/env bash
# build.sh SMELT MODULE EXECUTABLE SCRATCH: builds a module of the gc suite. Dart's needs a host.
set -euo pipefail
[[ -f ${2%.wasm}.mjs ]] || exec "$1" build -o "$3" "$2"
make -s -C "$4" -f "$(cd "$(dirname "$0")/../../examples/dart" && pwd)/Makefile" "SMELT=$1" "MODULE=$2"
mv "$4/program" "$3"
