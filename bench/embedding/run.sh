#!/usr/bin/env bash
# `./dev bench --embedding`: builds host.c against smelt and stock wasm2c, and prints its table.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=bench/scripts/common.sh
source "$here/../scripts/common.sh"

smelt=${SMELT:?run this as ./dev bench --embedding}
(($# == 0)) || die "--embedding takes no options"
[[ -d $tools/peers-bin ]] || "$here/../scripts/install-peers.sh"
PATH=$tools/peers-bin:$PATH
prefix=$(dirname "$(realpath "$(command -v wasm2c)")")/..
stock=$prefix/share/wabt/wasm2c
rt=$(dirname "$smelt")/../share/smelt/rt

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
wat2wasm "$here/small.wat" -o small.wasm
wasm2c small.wasm -n stock -o stock.c
"$smelt" translate small.wasm -o ours.c
"$smelt" translate --interruptible small.wasm -o polled.c
read -ra flags < <("$smelt" targets --cflags clang)
clang -O3 -march=native "${flags[@]}" -I"$rt/include" -c ours.c polled.c "$rt"/*.c
clang -O3 -march=native -I. -I"$rt/include" -I"$prefix/include" -I"$stock" "$here/host.c" ./*.o \
  stock.c "$stock"/wasm-rt-{impl,mem-impl,exceptions-impl}.c -pthread -lm -o host
./host
