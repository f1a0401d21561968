#!/usr/bin/env bash
# Installs, without root, the other runtimes that can be had, and links each into peers-bin/.
# One that cannot be installed is only a warning: the harness reports it as missing.
set -euo pipefail
# shellcheck source=bench/scripts/common.sh
source "$(dirname "$0")/common.sh"

bin=$tools/peers-bin
mkdir -p "$bin"

# install_from_conda ENVIRONMENT "PROGRAM..." PACKAGE...
install_from_conda() {
  local prefix=$tools/$1 programs=$2 conda program
  if [[ ! -x $prefix/bin/${programs%% *} ]]; then
    conda=$(command -v micromamba || command -v mamba || command -v conda) || return 1
    say "Installing $programs"
    "$conda" create -y -q -p "$prefix" --override-channels -c conda-forge "${@:3}" >&2 || return 1
  fi
  for program in $programs; do ln -sf "$prefix/bin/$program" "$bin/"; done
}

install_from_debian() {
  install_unstable "$debian/root" wabt wasmedge wazero || return 1
  write_launcher "$debian/root" wasmedge "$bin/wasmedge"
  write_launcher "$debian/root" wazero "$bin/wazero"
  # The harness looks for wasm2c's runtime sources beside the program, as wabt installs them.
  write_launcher "$debian/root" wasm2c "$debian/root/usr/bin/wasm2c-launcher"
  ln -sf "$debian/root/usr/bin/wasm2c-launcher" "$bin/wasm2c"
}

# Bun and Node want different versions of ICU, so they cannot share an environment.
install_from_conda peers "wasmer node deno" wasmer=7.0.1 nodejs=26 deno=2.8 ||
  say "warning: could not install Wasmer, Node and Deno from conda-forge"
install_from_conda bun bun bun=1.3.11 || say "warning: could not install Bun from conda-forge"
install_from_debian || say "warning: no current wasm2c, WasmEdge or wazero: they need Debian's apt"
if [[ -x $tools/core/bin/wasm2c ]]; then ln -sf "$tools/core/bin/wasm2c" "$bin/wasm2c-1.0.39"; fi
