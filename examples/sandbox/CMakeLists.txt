cmake_minimum_required(VERSION 3.20)
project(sandbox CXX)

set(WASM_CC "" CACHE STRING "A C compiler for WASI, with its flags; by default zig")
if(WASM_CC)
  separate_arguments(wasm_cc UNIX_COMMAND "${WASM_CC}")
else()
  find_program(ZIG zig)
  if(NOT ZIG)
    message(FATAL_ERROR "This example compiles C to WebAssembly. Put zig on PATH, or give "
                        "-DZIG=PATH or -DWASM_CC=\"clang --target=wasm32-wasi\".")
  endif()
  set(wasm_cc "${ZIG}" cc --target=wasm32-wasi)
endif()

add_custom_command(
  OUTPUT rle.wasm
  COMMAND ${wasm_cc} -O2 -mexec-model=reactor -Wl,--export=rle_decode,--export=malloc,--export=free
          "${CMAKE_CURRENT_SOURCE_DIR}/rle.c" -o rle.wasm
  DEPENDS rle.c
  VERBATIM)

find_package(smelt REQUIRED)
smelt_add_module(rle rle.wasm)

add_executable(sandbox main.cc)
target_compile_features(sandbox PRIVATE cxx_std_17)
target_link_libraries(sandbox PRIVATE rle)
