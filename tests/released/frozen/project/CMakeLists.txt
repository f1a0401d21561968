# A user's project for cmake_test.cc. It enables only C++, and has settings that are not for smelt's C.
cmake_minimum_required(VERSION 3.20)
project(user CXX)

set(CMAKE_C_STANDARD 90)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_UNITY_BUILD ON)
add_compile_options(-Wall -Wextra -Wpedantic -Wconversion -Werror -ffp-contract=fast)

find_package(smelt 0.1 REQUIRED)
find_package(smelt REQUIRED)

smelt_add_module(split-up numbers.wat UNITS 3 BOUNDS explicit)

add_custom_command(OUTPUT made.wat DEPENDS numbers.wat VERBATIM
  COMMAND "${CMAKE_COMMAND}" -E copy "${CMAKE_CURRENT_SOURCE_DIR}/numbers.wat" made.wat)
smelt_add_module(generated made.wat NAME renamed INTERRUPTIBLE)
set_target_properties(generated PROPERTIES POSITION_INDEPENDENT_CODE ON)
add_library(shared SHARED shared.cc)
target_link_libraries(shared PRIVATE generated)

add_executable(binary IMPORTED)
set_target_properties(binary PROPERTIES IMPORTED_LOCATION "${CMAKE_CURRENT_SOURCE_DIR}/seven.wasm")
smelt_add_module(seven binary)

add_executable(host host.cc)
target_link_libraries(host PRIVATE split-up seven shared)

smelt_add_executable(hello hello.wat UNITS 2)
smelt_add_executable(load numbers.wat RUN_OPTIONS --env "ODD=\"\\ ??/" --invoke load)
