#!/usr/bin/env bash
# Go's, Zig's and Cargo's tests through a link named wasmtime, and the lines of a trap in Rust. Go,
# Rust and zig must be on PATH.
set -uo pipefail
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -r "$here"/{crate,zig} "$work"
cd "$work" || exit
ln -s "${SMELT:?}" wasmtime
export PATH=$work:$PATH XDG_CACHE_HOME=$work/cache
passed=0 failed=0

# check PATTERN COMMAND...: its output, as one line, must match.
check() {
  local output
  output=$("${@:2}" 2>&1 | tr '\n' ' ')
  if [[ $output =~ $1 ]]; then
    ((++passed))
  else
    ((++failed))
    echo "${*:2}: expected $1, but got: $output"
  fi
}

check '^ok +.sort.* ok +.io/fs' env PATH="$(go env GOROOT)/lib/wasm:$PATH" GOOS=wasip1 GOARCH=wasm \
  GOTOOLCHAIN=local SMELT_QUICK=1 go test -short sort io/fs
check '2/2 tests passed' zig build --build-file zig/build.zig test -Dtarget=wasm32-wasi -fwasmtime --summary all
check 'test result: ok. 2 passed' env CARGO_TARGET_WASM32_WASIP1_RUNNER=wasmtime CARGO_HOME="$work" \
  cargo test --offline --lib --manifest-path crate/Cargo.toml --target wasm32-wasip1

frames='trap::inner at [^ ]*trap.rs:3:.* trap::middle at [^ ]*trap.rs:8:.* trap::main at [^ ]*trap.rs:12:'
for level in 0 3; do
  for scheme in "" -Csymbol-mangling-version=v0; do
    rustc --target wasm32-wasip1 -g -Copt-level=$level $scheme "$here/trap.rs"
    for smelt_level in -O0 -O3; do check "$frames" wasmtime $smelt_level trap.wasm; done
  done
done
echo "$passed passed, $failed failed, 0 skipped"
((failed == 0))
