# shellcheck shell=bash disable=SC2154 # name, build and guests are set by real-module.sh.
# The Go program of the real suite.

fetch() { use_go || exit "$unavailable"; }

identity() {
  "$go" version
  declare -f build_module
  cat "$guests/real/$name.go"
}

# Go has one way to compile to WebAssembly, and it stays within lime1.
build_module() {
  local target=()
  case $build in
    native) ;;
    lime1) target=(GOOS=wasip1 GOARCH=wasm) ;;
    *) return ;;
  esac
  say "Building $name: $build"
  cd "$1" || exit
  cp "$guests/real/$name.go" .
  tr -d '\t' <"$("$go" env GOROOT)/src/net/http/server.go" >input.txt
  env "${target[@]}" "$go" build -trimpath -o "$name$(module_suffix "$build")" "$name.go"
  rm "$name.go" input.txt
}
