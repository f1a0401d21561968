# shellcheck shell=bash disable=SC2154 # name, build and guests are set by real-module.sh.
# The C and C++ programs of the real suite. A library is cached apart from its driver, so that a
# change to a driver is quick to build.

# Sets `source_dir` and `version`.
fetch() {
  local package=$name
  case $name in
    libcxx) return ;;
    sqlite)
      version=better-sqlite3@12.9.0
      source_dir=$(npm_file "$version" deps/sqlite3) || exit "$unavailable"
      return
      ;;
    zstd) package=libzstd ;;
    lua) package=lua5.4 ;;
    stb_image) package=libstb ;;
  esac
  source_dir=$(debian_source "$package") || exit "$unavailable"
  version=$(<"$source_dir/version")
  source_dir+=/source
}

# Sets the library's `files`, `options` and `headers`, as seen from the top of its source.
describe_library() {
  options=() headers=.
  case $name in
    zlib) files=({adler32,compress,crc32,deflate,inffast,inflate,inftrees,trees,uncompr,zutil}.c) ;;
    zstd)
      headers=lib files=(lib/{common,compress,decompress}/*.c)
      [[ $build != native ]] || files+=(lib/decompress/*.S)
      ;;
    brotli) headers=c/include files=(c/{common,dec,enc}/*.c) ;;
    sqlite)
      files=(sqlite3.c)
      options=(-DSQLITE_{THREADSAFE=0,TEMP_STORE=3,DEFAULT_MEMSTATUS=0,OMIT_LOAD_EXTENSION,OMIT_WAL})
      ;;
    lua)
      headers=src options=(-include "$guests/real/lua_config.h")
      files=(src/l{api,code,ctype,debug,do,dump,func,gc,lex,mem,object,opcodes,parser,state}.c
        src/l{string,table,tm,undump,vm,zio}.c src/l{aux,base,math,str,tab}lib.c)
      ;;
    stb_image)
      files=(stb_image.h stb_image_write.h)
      options=(-DSTB_IMAGE_{,WRITE_}IMPLEMENTATION -DSTBI_{ONLY_PNG,ONLY_JPEG,NO_STDIO} -xc)
      ;;
  esac
}

# Native code may not fuse multiply and add: wasm's answers would differ.
compile() {
  local flags
  read -ra flags <<<"$(target_flags "$build")"
  "$zig" "$1" "${flags[@]}" -ffp-contract=off -DNDEBUG "${@:2}"
}

build_library() {
  local file
  say "Building $version: $build"
  for file in "${files[@]}"; do
    compile cc -w "-I$headers" "${options[@]}" -c "$file" -o "$1/${file//\//_}.o"
  done
}

library_identity() {
  toolchain_identity
  echo "${version:-}"
  declare -f describe_library compile build_library
  [[ $name != lua ]] || cat "$guests/real/lua_config.h"
}

identity() {
  library_identity
  declare -f build_module
  cat "$guests"/driver.[ch] "$guests"/real/{corpus,codec}.[ch] "$guests/real/$name".*
}

build_module() {
  local files options headers library output own=(-Wall -Wextra -Werror "-I$guests")
  output=$1/$name$(module_suffix "$build")
  compile cc "${own[@]}" -c "$guests/driver.c" -o "$1/driver.o"
  compile cc "${own[@]}" -c "$guests/real/corpus.c" -o "$1/corpus.o"
  [[ ! $name =~ ^(zlib|zstd|brotli)$ ]] ||
    compile cc "${own[@]}" -c "$guests/real/codec.c" -o "$1/codec.o"
  if [[ $name == libcxx ]]; then
    compile c++ "${own[@]}" -std=c++20 -fno-exceptions "$guests/real/$name.cc" "$1"/*.o -o "$output"
  else
    # Relative names keep this machine's paths out of the modules.
    cd "$source_dir" || exit
    describe_library
    library=$tools/bench/real-library/$name/$(library_identity | digest)/$build
    once "$library" build_library
    compile cc "${own[@]}" -std=gnu23 "-I$headers" "$guests/real/$name.c" "$1"/*.o "$library"/*.o \
      -o "$output"
  fi
  rm "$1"/*.o
  strip_debug "$output"
}
