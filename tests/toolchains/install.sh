#!/usr/bin/env bash
# Installs Go, and Rust with its library for WASI, and prints a folder that holds their programs.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=bench/scripts/common.sh
source "$here/../../bench/scripts/common.sh"
# shellcheck source=bench/scripts/packages.sh
source "$here/../../bench/scripts/packages.sh"

bin=$tools/toolchain-bin
mkdir -p "$bin"
use_go
ln -sf "$go" "$bin/"

# conda-forge has no library for wasm32-wasip1. Debian's rustc wants a linker of its own version.
rust=$debian/rust
install_unstable "$rust" rustc cargo libstd-rust-dev-wasm32 || die "Rust needs Debian's apt"
write_launcher "$rust" cargo "$bin/cargo"
write_launcher "$rust" rustc "$bin/debian-rustc"
cat >"$bin/rustc" <<END
#!/bin/sh
case "\$*" in *wasm32*) set -- "\$@" -Clinker="$tools/core/bin/wasm-ld" -L "$rust/usr/lib/wasm32-wasi" ;; esac
exec "$bin/debian-rustc" --sysroot "$rust/usr" "\$@"
END
chmod +x "$bin/rustc"
echo "$bin"
