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
"$smelt" translate --callbacks "$here/library.wat" -o library.c
read -ra flags < <("$smelt" targets --cflags clang)
clang -O3 -march=native "${flags[@]}" -I"$rt/include" -c ours.c polled.c library.c "$rt"/*.c

# The layer has stock's names, so all but its one function are hidden.
mkdir layer
layer=$("$smelt" wasm2c --runtime-dir)
"$smelt" wasm2c small.wasm -n stock -o layer/stock.c
(cd layer && clang -O3 -march=native "${flags[@]}" -DCALLS=layer_calls -I. -I"$layer" -c \
  "$here/bare.c" stock.c "$layer"/wasm-rt-{impl,mem-impl}.c)
ld.lld -r layer/*.o -o layer.o
llvm-objcopy --keep-global-symbol=layer_calls layer.o

clang -O3 -march=native -I. -I"$rt/include" -I"$prefix/include" -I"$stock" "$here/host.c" ./*.o \
  -DCALLS=stock_calls "$here/bare.c" stock.c "$stock"/wasm-rt-{impl,mem-impl,exceptions-impl}.c -pthread -lm -o host
./host
