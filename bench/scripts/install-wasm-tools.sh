#!/usr/bin/env bash
# install-wasm-tools.sh DIRECTORY: installs Debian unstable's wasm-tools, without root, and leaves a
# launcher for it in DIRECTORY.
set -euo pipefail
# shellcheck source=bench/scripts/common.sh
source "$(dirname "$0")/common.sh"

install_unstable "$debian/wasm-tools" wasm-tools
write_launcher "$debian/wasm-tools" wasm-tools "$1/wasm-tools"
