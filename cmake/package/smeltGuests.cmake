# Compiles C and C++ into a WebAssembly library, for smelt_add_module(... SOURCES ...).

# Sets `c_compiler` and `cxx_compiler` to commands, and `features` to the flags for the extensions
# that smelt runs fastest.
function(_smelt_find_guest_compiler)
  find_program(SMELT_WASM_COMPILER NAMES clang PATHS ${WASI_SDK_PATH} ENV WASI_SDK_PATH
               PATH_SUFFIXES bin NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH
               DOC "zig, or the clang of wasi-sdk, for smelt_add_module(... SOURCES ...)")
  if(NOT SMELT_WASM_COMPILER AND EXISTS "$ENV{SMELT_ZIG}")
    set_property(CACHE SMELT_WASM_COMPILER PROPERTY VALUE "$ENV{SMELT_ZIG}")
  endif()
  find_program(SMELT_WASM_COMPILER NAMES zig NO_CMAKE_FIND_ROOT_PATH)
  find_program(SMELT_WASM_COMPILER NAMES clang PATHS /opt/wasi-sdk/bin NO_DEFAULT_PATH
               NO_CMAKE_FIND_ROOT_PATH)
  if(NOT SMELT_WASM_COMPILER)
    message(FATAL_ERROR "smelt: SOURCES needs a compiler for WebAssembly. Put zig on PATH, set "
                        "WASI_SDK_PATH, or name either's program with -DSMELT_WASM_COMPILER=PATH.")
  endif()

  cmake_path(GET SMELT_WASM_COMPILER FILENAME program)
  if(program MATCHES "zig")
    # zig turns its sanitizer on unless it optimises.
    set(c "${SMELT_WASM_COMPILER}" cc --target=wasm32-wasi -fno-sanitize=undefined)
    set(cxx "${SMELT_WASM_COMPILER}" c++ --target=wasm32-wasi -fno-sanitize=undefined)
  else()
    set(c "${SMELT_WASM_COMPILER}" --target=wasm32-wasi)
    set(cxx ${c} --driver-mode=g++)
  endif()

  # Wide arithmetic came with LLVM 20.
  execute_process(COMMAND ${c} --version OUTPUT_VARIABLE version ERROR_VARIABLE version)
  if(NOT version MATCHES "clang version ([0-9]+)")
    message(FATAL_ERROR "smelt: ${SMELT_WASM_COMPILER} is neither zig nor clang:\n${version}")
  endif()
  set(features -msimd128 -mbulk-memory -mnontrapping-fptoint -msign-ext)
  if(CMAKE_MATCH_1 GREATER_EQUAL 20)
    list(APPEND features -mwide-arithmetic)
  endif()
  set(c_compiler "${c}" PARENT_SCOPE)
  set(cxx_compiler "${cxx}" PARENT_SCOPE)
  set(features "${features}" PARENT_SCOPE)
endfunction()

# Adds the rules that make the file `module`, as the caller's arg_ variables say.
function(_smelt_compile_guest target module)
  _smelt_find_guest_compiler()
  # The debug information names the parameters in the header.
  set(flags -O2 -g ${features})
  foreach(folder IN LISTS arg_INCLUDE_DIRECTORIES)
    if(NOT folder MATCHES "^\\$<")
      cmake_path(ABSOLUTE_PATH folder)
    endif()
    list(APPEND flags "$<$<BOOL:${folder}>:-I$<JOIN:${folder},$<SEMICOLON>-I>>")
  endforeach()
  foreach(definition IN LISTS arg_DEFINITIONS)
    string(REGEX REPLACE "^-D" "" definition "${definition}")
    list(APPEND flags "-D${definition}")
  endforeach()

  cmake_path(GET module PARENT_PATH directory)
  set(linker ${c_compiler})
  set(objects "")
  list(REMOVE_DUPLICATES arg_SOURCES)
  foreach(name IN LISTS arg_SOURCES)
    _smelt_locate_file("${name}" source)
    if(source MATCHES "\\.(h|hh|hpp|hxx|inc)$")
      continue()
    elseif(source MATCHES "\\.(cc|cpp|cxx|c\\+\\+|C)$")
      set(compiler ${cxx_compiler} -fno-exceptions)
      set(linker ${cxx_compiler})
    elseif(source MATCHES "\\.c$")
      set(compiler ${c_compiler})
    else()
      message(FATAL_ERROR "smelt: ${name} is neither C nor C++, for ${target}")
    endif()
    cmake_path(GET source STEM stem)
    string(MD5 hash "${source}")
    string(SUBSTRING ${hash} 0 8 hash)
    set(object "${directory}/${stem}-${hash}.o")
    add_custom_command(
      OUTPUT "${object}"
      COMMAND "${CMAKE_COMMAND}" -E make_directory "${directory}"
      COMMAND ${compiler} ${flags} ${arg_COMPILE_OPTIONS} -MD -MT "${object}" -MF "${object}.d"
              -c "${source}" -o "${object}"
      DEPENDS "${source}" ${arg_DEPENDS}
      DEPFILE "${object}.d"
      COMMENT "Compiling ${name} to WebAssembly"
      COMMAND_EXPAND_LISTS VERBATIM)
    list(APPEND objects "${object}")
  endforeach()
  if(NOT objects)
    message(FATAL_ERROR "smelt: SOURCES has no C or C++ file, for ${target}")
  endif()

  # With the stack first, overflowing it traps and overwrites no data.
  list(APPEND arg_EXPORTS malloc free)
  list(REMOVE_DUPLICATES arg_EXPORTS)
  list(TRANSFORM arg_EXPORTS PREPEND "-Wl,--export=")
  set(stack -Wl,-z,stack-size=1048576)
  if(NOT SMELT_WASM_COMPILER MATCHES "zig[^/]*$")
    list(APPEND stack -Wl,--stack-first)  # as zig has it anyway
  endif()
  add_custom_command(
    OUTPUT "${module}"
    COMMAND ${linker} -O2 -g ${features} -mexec-model=reactor ${stack} ${arg_EXPORTS} ${objects}
            ${arg_LINK_OPTIONS} -o "${module}"
    DEPENDS ${objects}
    COMMENT "Linking the WebAssembly module of ${target}"
    COMMAND_EXPAND_LISTS VERBATIM)
endfunction()
