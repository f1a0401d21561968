# shellcheck shell=bash disable=SC2154 # name, build and guests are set by real-module.sh.
# esbuild, of the large suite, as its maker publishes it for WASI and for Linux. With no arguments
# it parses and prints its standard input.

fetch() {
  local processor=x64
  [[ $(uname -m) != aarch64 ]] || processor=arm64
  module=$(npm_file @esbuild/wasi-preview1@0.27.2 esbuild.wasm) &&
    esbuild=$(npm_file "@esbuild/linux-$processor@0.27.2" bin/esbuild) &&
    input=$(npm_file typescript@5.9.3 lib/_tsc.js) || exit "$unavailable"
}

identity() {
  echo "$module $esbuild $input"
  declare -f build_module
}

build_module() {
  case $build in
    # WebAssembly has one thread, so native code gets one too.
    native) write_native "$1/esbuild" env GOMAXPROCS=1 "$esbuild" ;;
    lime1) cp "$module" "$1/esbuild.wasm" && cp "$input" "$1/input.js" ;;
  esac
}
