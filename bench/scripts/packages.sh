# shellcheck shell=bash disable=SC2154 # tools and debian are set by common.sh.
# Other people's sources and compilers. Each is fetched once, and a function that cannot get one dies.

# unpack_npm PACKAGE FOLDER
unpack_npm() {
  (cd "$2" && npm pack --silent "$1" >/dev/null && tar xzf ./*.tgz && rm ./*.tgz) ||
    die "npm could not fetch $1"
}

# npm_file PACKAGE PATH
npm_file() {
  local folder=$tools/bench/npm/${1//[@\/]/_}
  once "$folder" unpack_npm "$1" || exit 1
  echo "$folder/package/$2"
}

# unpack_debian_source PACKAGE FOLDER
unpack_debian_source() {
  local tarball
  say "Fetching the source of $1 from Debian unstable"
  update_unstable >&2 || die "Debian's package lists are out of reach"
  mkdir "$2/download" "$2/source"
  # Only the authors' tarball is needed. apt leaves it there only if its hash is right, and fails
  # if a mirror lacks Debian's own patches.
  (cd "$2/download" && unstable_apt source --download-only --tar-only "$1" >&2) || true
  tarball=$(compgen -G "$2/download/*.orig.tar.[gx]z") || die "no source of $1 arrived"
  tar -xf "$tarball" -C "$2/source" --strip-components=1 || die "could not unpack $tarball"
  basename "${tarball%.orig.tar.*}" >"$2/version"
  rm -r "$2/download"
}

# debian_source PACKAGE: prints a folder with source/, whichever release Debian unstable had when it
# was first asked for, and the file `version`.
debian_source() {
  once "$tools/bench/sources/$1" unpack_debian_source "$1" || exit 1
  echo "$tools/bench/sources/$1"
}

# unpack_debian_crates CRATE... FOLDER
unpack_debian_crates() {
  local folder=${*: -1} crate
  say "Fetching Rust crates from Debian unstable"
  update_unstable >&2 || die "Debian's package lists are out of reach"
  mkdir "$folder/download"
  cd "$folder/download" || exit
  for crate in "${@:1:$#-1}"; do
    unstable_apt download "librust-$crate-dev" >&2 || die "the crate $crate did not arrive"
    dpkg-deb -x "librust-$crate-dev_"*.deb . || die "could not unpack the crate $crate"
  done
  mv usr/share/cargo/registry/* "$folder"
  rm -r "$folder/download"
}

# debian_crates CRATE...: prints a folder with the source of each, in CRATE-VERSION/.
debian_crates() {
  local folder
  folder=$tools/bench/sources/crates-$(echo "$*" | digest)
  once "$folder" unpack_debian_crates "$@" || exit 1
  echo "$folder"
}

# conda_program ENVIRONMENT PROGRAM PACKAGE...: prints the program's path.
conda_program() {
  local conda prefix=$tools/$1
  if [[ ! -x $prefix/bin/$2 ]]; then
    conda=$(command -v micromamba || command -v mamba || command -v conda) ||
      die "installing $3 needs micromamba, mamba or conda"
    say "Installing $3"
    "$conda" create -y -q -p "$prefix" --override-channels -c conda-forge "${@:3}" >&2 ||
      die "could not install $3"
  fi
  echo "$prefix/bin/$2"
}

# Sets `go` to the compiler, and keeps that off the network and out of the home folder.
use_go() {
  # shellcheck disable=SC2034 # Read by the caller.
  go=$(conda_program go go go-nocgo=1.26.3) || return
  export GOCACHE=$tools/bench/go-cache GOTOOLCHAIN=local GOPROXY=off CGO_ENABLED=0
}
