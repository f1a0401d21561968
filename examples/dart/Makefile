# Compiles a Dart program to WebAssembly, and that to an executable with this folder's C as its host.
# `make DART_SOURCE=other.dart` takes another program, and `make MODULE=other.wasm` a compiled one.
DART_SOURCE ?= words.dart
MODULE ?= program.wasm
DART ?= dart
SMELT ?= smelt
CFLAGS ?= -O2
HERE := $(dir $(lastword $(MAKEFILE_LIST)))

program: $(HERE)main.c $(HERE)imports.c $(HERE)values.c libprogram.a
	$(CC) $(CFLAGS) -I. $^ -pthread -lm -o $@

# The library goes into an executable, so its thread-local data can be of the quick kind.
libprogram.a: $(MODULE)
	$(SMELT) build --lib static --name program --cflags=-DSMELT_STATIC_TLS $< -o $@

program.wasm: $(DART_SOURCE)
	$(DART) compile wasm -O2 --no-source-maps $< -o $@
