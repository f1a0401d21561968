# The targets that every module shares, and the flags that smelt's C is compiled with.

# Sets `query` to the arguments with which smelt prints the flags for this toolchain. Given the
# program, it also asks whether smelt knows the machine.
function(_smelt_describe_toolchain)
  if(NOT CMAKE_SYSTEM_PROCESSOR)
    message(FATAL_ERROR "smelt: the toolchain file must set CMAKE_SYSTEM_PROCESSOR")
  endif()
  set(machine ${CMAKE_SYSTEM_PROCESSOR}-${CMAKE_SYSTEM_NAME})
  if(CMAKE_SYSTEM_NAME MATCHES "^Generic")
    set(machine freestanding)
  elseif(ARGC GREATER 0)
    execute_process(COMMAND "${ARGV0}" targets --target ${machine} RESULT_VARIABLE status OUTPUT_QUIET ERROR_QUIET)
    if(status EQUAL 2)
      set(machine portable)
    endif()
  endif()
  cmake_path(GET CMAKE_C_COMPILER FILENAME compiler)
  if(CMAKE_C_COMPILER_ID STREQUAL "GNU")
    set(family gcc)
  elseif(compiler MATCHES "^zig")
    set(family zig)
  else()
    set(family clang)
  endif()
  set_property(GLOBAL PROPERTY SMELT_MACHINE ${machine})
  set_property(GLOBAL PROPERTY SMELT_FAMILY ${family})
  set(query targets --cflags ${family} --target ${machine} PARENT_SCOPE)
endfunction()

function(_smelt_ask_flags program)
  _smelt_describe_toolchain("${program}")
  execute_process(COMMAND "${program}" ${query}
    RESULT_VARIABLE status OUTPUT_VARIABLE flags ERROR_VARIABLE error
    OUTPUT_STRIP_TRAILING_WHITESPACE)
  if(NOT status EQUAL 0)
    get_property(machine GLOBAL PROPERTY SMELT_MACHINE)
    message(FATAL_ERROR "${program} has no flags for ${machine} (${status}):\n${error}")
  endif()
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${program}")
  set_property(GLOBAL PROPERTY SMELT_MODULE_FLAGS "${flags}")
  # Unlike a module, the runtime has buffers on the stack, and keeps the project's hardening.
  string(REPLACE "-fno-stack-protector" "" flags "${flags}")
  set_property(GLOBAL PROPERTY SMELT_RUNTIME_FLAGS "${flags}")
endfunction()

# A program that is linked with one of these starts by making the processor inexact.
function(_smelt_warn_of_fast_math)
  string(TOUPPER "${CMAKE_BUILD_TYPE}" type)
  foreach(variable IN ITEMS CMAKE_C_FLAGS CMAKE_CXX_FLAGS CMAKE_EXE_LINKER_FLAGS)
    if("${${variable}} ${${variable}_${type}}" MATCHES
       "-Ofast|-ffast-math|-funsafe-math-optimizations|-mdaz-ftz")
      message(WARNING "smelt: ${variable} has ${CMAKE_MATCH_0}. A program linked with it flushes "
                      "denormal numbers to zero, and WebAssembly's results are then not exact.")
    endif()
  endforeach()
endfunction()

# The project's own flags apply, and these follow them. Its warnings and linters are not for this
# code, and link-time optimisation would lose some of the flags.
function(_smelt_set_flags target kind level)
  get_property(flags GLOBAL PROPERTY SMELT_${kind}_FLAGS)
  if(TARGET smelt_flag_files)
    add_dependencies(${target} smelt_flag_files)
  endif()
  get_directory_property(options COMPILE_OPTIONS)
  if(NOT " ${CMAKE_C_FLAGS};${options}" MATCHES "[ ;]-O")
    target_compile_options(${target} PRIVATE "$<$<CONFIG:>:${level}>")
  endif()
  target_compile_options(${target} PRIVATE "SHELL:${flags}" -fno-lto -w)
  set_target_properties(${target} PROPERTIES
    C_STANDARD 11 C_EXTENSIONS ON INTERPROCEDURAL_OPTIMIZATION OFF UNITY_BUILD OFF
    C_CLANG_TIDY "" C_CPPCHECK "" C_CPPLINT "" C_INCLUDE_WHAT_YOU_USE "")
endfunction()

# smelt::NAME, from the sources that the manifest lists in the directories that match `pattern`.
function(_smelt_add_library name share pattern)
  file(STRINGS "${share}/manifest" sources REGEX "^(${pattern})/.*\\.c$")
  list(TRANSFORM sources PREPEND "${share}/")
  add_library(smelt_${name} STATIC EXCLUDE_FROM_ALL ${sources})
  add_library(smelt::${name} ALIAS smelt_${name})
  target_include_directories(smelt_${name} PRIVATE "${share}")
  set_target_properties(smelt_${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  _smelt_set_flags(smelt_${name} RUNTIME -O2)
endfunction()

function(_smelt_import)
  file(REAL_PATH "${CMAKE_CURRENT_FUNCTION_LIST_DIR}" here)
  get_filename_component(prefix "${here}/../../.." ABSOLUTE)
  set(share "${prefix}/share/smelt")
  foreach(file IN ITEMS "${prefix}/bin/smelt" "${share}/manifest")
    if(NOT EXISTS "${file}")
      message(FATAL_ERROR "smelt: ${file} is missing. Build or install smelt again.")
    endif()
  endforeach()
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${share}/manifest")

  add_executable(smelt::smelt IMPORTED GLOBAL)
  set_target_properties(smelt::smelt PROPERTIES IMPORTED_LOCATION "${prefix}/bin/smelt")
  _smelt_ask_flags("${prefix}/bin/smelt")
  _smelt_add_runtime("${share}")
endfunction()

function(_smelt_add_runtime share)
  _smelt_warn_of_fast_math()
  get_property(machine GLOBAL PROPERTY SMELT_MACHINE)
  if(machine STREQUAL "freestanding")
    _smelt_add_library(runtime "${share}" rt)
    set_target_properties(smelt_runtime PROPERTIES POSITION_INDEPENDENT_CODE OFF)
    target_compile_definitions(smelt_runtime INTERFACE SMELT_FREESTANDING=1)
  else()
    _smelt_add_library(runtime "${share}" "rt|wasi")
    target_link_libraries(smelt_runtime PUBLIC "$<IF:$<PLATFORM_ID:Windows>,ws2_32;ntdll,-pthread;m>")
  endif()
  target_include_directories(smelt_runtime SYSTEM PUBLIC
    "$<BUILD_INTERFACE:${share}/rt/include;${share}/wasi/include>")
  # The fault handler stays installed after dlclose, so its code must stay too.
  set(is_shared "$<IN_LIST:$<TARGET_PROPERTY:TYPE>,SHARED_LIBRARY$<SEMICOLON>MODULE_LIBRARY>")
  target_link_options(smelt_runtime INTERFACE
    "$<$<AND:$<PLATFORM_ID:Linux,FreeBSD>,${is_shared}>:LINKER:-z,nodelete>")
  set_target_properties(smelt_runtime PROPERTIES SMELT_THIRD_PARTY "${share}/third-party")

  _smelt_add_library(runner "${share}" runner)
  target_include_directories(smelt_runner SYSTEM PUBLIC "$<BUILD_INTERFACE:${share}/runner/include>")
  target_link_libraries(smelt_runner PUBLIC smelt_runtime)
  get_property(family GLOBAL PROPERTY SMELT_FAMILY)
  target_link_options(smelt_runner INTERFACE "$<$<PLATFORM_ID:Windows>:LINKER:--stack,16777216>")
  if(family STREQUAL "zig" AND UNIX)
    target_link_libraries(smelt_runtime PUBLIC unwind)
  endif()
endfunction()
