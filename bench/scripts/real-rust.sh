# shellcheck shell=bash disable=SC2154 # name, build and guests are set by real-module.sh.
# The Rust program of the real suite. It has few crates, so rustc compiles them without cargo.

# Each comes after those that it needs.
crates=(bitflags memchr unicase pulldown-cmark-escape pulldown-cmark)

fetch() {
  registry=$(debian_crates "${crates[@]}") || exit "$unavailable"
  rustc=$(conda_program rust rustc {rust,rust-std-wasm32-unknown-unknown}=1.96.0) ||
    exit "$unavailable"
}

library_identity() {
  toolchain_identity
  "$rustc" --version
  ls "$registry"
  declare -f compile build_library
}

identity() {
  library_identity
  declare -f build_module
  cat "$guests"/driver.[ch] "$guests"/real/corpus.[ch] "$guests/real/$name.rs"
}

compile() {
  local target=(-Ctarget-cpu=native)
  [[ $build == native ]] || target=(--target wasm32-unknown-unknown -Ctarget-cpu=lime1)
  [[ $build != *+simd128 ]] || target+=(-Ctarget-feature=+simd128)
  "$rustc" "${target[@]}" -Copt-level=3 -Ccodegen-units=1 -Cpanic=abort "$@"
}

build_library() {
  local crate folder edition built=()
  say "Building ${crates[-1]}: $build"
  cd "$registry" || exit
  for crate in "${crates[@]}"; do
    folder=$(compgen -G "$crate-[0-9]*")
    edition=$(sed -n 's/^edition = "\(.*\)"$/\1/p' "$folder/Cargo.toml")
    crate=${crate//-/_}
    compile --crate-type rlib --crate-name "$crate" --edition "$edition" --cap-lints allow \
      --cfg='feature="'{alloc,std,html}'"' -L "$1" "${built[@]}" --out-dir "$1" "$folder/src/lib.rs"
    built+=(--extern "$crate=$1/lib$crate.rlib")
  done
}

# Rust's standard library comes compiled, with instructions that plain WebAssembly lacks.
build_module() {
  local library flags output
  [[ $build =~ ^(native|lime1|lime1\+simd128)$ ]] || return 0
  library=$tools/bench/real-library/$name/$(library_identity | digest)/$build
  once "$library" build_library
  cd "$guests" || exit
  compile --crate-type staticlib --edition 2024 -Dwarnings -L "$library" --extern pulldown_cmark \
    "real/$name.rs" -o "$1/rust.a"
  read -ra flags <<<"$(target_flags "$build")"
  [[ $build != native ]] || flags+=(-lunwind)
  output=$1/$name$(module_suffix "$build")
  "$zig" cc "${flags[@]}" -I. driver.c real/corpus.c "$1/rust.a" -o "$output"
  rm "$1/rust.a"
  strip_debug "$output"
}
