# shellcheck shell=bash
# Shared by the scripts in this folder: where tools live, and a private view of Debian unstable.

tools=${SMELT_DEV_HOME:-${XDG_DATA_HOME:-$HOME/.local/share}/smelt-dev}
debian=$tools/debian

say() { printf '%s\n' "$*" >&2; }
die() {
  say "error: $*"
  exit 1
}

# Runs apt-get on Debian unstable with its state under $debian: no root, and no change to the system.
unstable_apt() {
  apt-get -qq \
    -o "Dir::State=$debian/apt" -o "Dir::State::status=$debian/apt/status" \
    -o "Dir::Cache=$debian/apt/cache" -o "Dir::Etc::SourceList=$debian/apt/sources.list" \
    -o Dir::Etc::SourceParts=/dev/null -o Dir::Etc::PreferencesParts=/dev/null \
    -o "APT::Sandbox::User=$(id -un)" -o Debug::NoLocking=1 -o Acquire::Languages=none "$@"
}

# Prints the Debian mirror to use: SMELT_DEBIAN_MIRROR, or else the system's own.
debian_mirror() {
  if [[ -n ${SMELT_DEBIAN_MIRROR:-} ]]; then
    echo "$SMELT_DEBIAN_MIRROR"
    return
  fi
  # shellcheck disable=SC2016 # $(REPO_URI) is apt's own syntax.
  apt-get indextargets --no-release-info --format '$(REPO_URI)' | grep -m1 '/debian/$'
}

# Fetches unstable's signed package lists. Fails on a system that has no apt or no Debian mirror.
update_unstable() {
  local mirror keyring=/usr/share/keyrings/debian-archive-keyring.gpg
  command -v apt-get >/dev/null && [[ -f $keyring ]] || return 1
  mirror=$(debian_mirror) || true
  [[ -n $mirror ]] || return 1
  mkdir -p "$debian/apt/lists/partial" "$debian/apt/cache/archives/partial"
  : >"$debian/apt/status"
  printf '%s [signed-by=%s] %s unstable main\n' \
    deb "$keyring" "$mirror" deb-src "$keyring" "$mirror" >"$debian/apt/sources.list"
  unstable_apt update
}

unpack_unstable() {
  local root=$1 package
  for package in "$debian"/apt/cache/archives/*.deb; do dpkg-deb -x "$package" "$root"; done
  rm "$debian"/apt/cache/archives/*.deb
}

# install_unstable ROOT PACKAGE...: unless ROOT exists, unpacks the packages and all they need there.
install_unstable() {
  local root=$1
  shift
  [[ ! -d $root ]] || return 0
  say "Installing $* from Debian unstable"
  update_unstable >&2 || return 1
  unstable_apt install -y --download-only --no-install-recommends "$@" >&2 || return 1
  once "$root" unpack_unstable
}

# write_launcher ROOT PROGRAM LAUNCHER
# Debian unstable's programs need its libc, so each is started through that libc's loader.
write_launcher() {
  local root=$1 program=$2 launcher=$3 loader
  loader=$(find "$root/usr/lib" -type f -name 'ld-linux*.so*' -print -quit)
  printf '#!/bin/sh\nexec "%s" --library-path "%s" "%s" "$@"\n' \
    "$loader" "$(dirname "$loader")" "$root/usr/bin/$program" >"$launcher.$$"
  chmod +x "$launcher.$$"
  mv "$launcher.$$" "$launcher"
}

# The four wasm builds, by the names that reports use.
# shellcheck disable=SC2034 # Read by the scripts that source this file.
wasm_builds=(plain lime1 lime1+simd128 lime1+simd128+wide_arithmetic)
zig=${SMELT_ZIG:-$tools/zig/bin/zig}
[[ -x $zig ]] || zig=$(command -v zig) || true
# Left to itself, zig keeps a cache in the source tree.
export ZIG_LOCAL_CACHE_DIR=$tools/bench/zig-cache

# Prints a short digest of standard input.
digest() { sha256sum | cut -c1-16; }

# Prints what, beside its sources, decides the bytes of a build: the compiler, its flags, the CPU.
toolchain_identity() {
  [[ -x $zig ]] || die "zig is not installed; ./dev bench installs it"
  "$zig" version
  declare -f wasm_cpu target_flags
  grep -m1 -E '^(flags|Features)' /proc/cpuinfo || true
}

# zig's own default is lime1, so plain WebAssembly, with no extension, has to be asked for.
wasm_cpu() { echo "${1/plain/mvp}"; }

# Prints the options that make `zig cc` compile for BUILD as ReleaseFast does.
target_flags() {
  case $1 in
    native | portable) echo -O2 -g0 -march=native ;;
    *) echo -O2 -g0 -target wasm32-wasi "-mcpu=$(wasm_cpu "$1")" ;;
  esac
}

# once DIR COMMAND...: unless DIR exists, runs COMMAND with a scratch folder as its last argument
# and renames that to DIR. An interrupted build leaves no DIR; a parallel one waits its turn.
once() {
  local dir=$1
  shift
  mkdir -p "$(dirname "$dir")"
  (
    flock 9
    if [[ ! -d $dir ]]; then
      rm -rf "$dir.partial"
      mkdir "$dir.partial"
      "$@" "$dir.partial"
      mv "$dir.partial" "$dir"
    fi
  ) 9>"$dir.lock"
}

module_suffix() { [[ $1 == native || $1 == portable ]] || echo .wasm; }

# Drops DWARF, which would only slow every runtime's start. Function names stay, for profiles.
strip_debug() {
  local objcopy=$tools/core/bin/llvm-objcopy
  [[ -x $objcopy ]] || objcopy=$(command -v llvm-objcopy) || return 0
  "$objcopy" --strip-debug "$1"
}
