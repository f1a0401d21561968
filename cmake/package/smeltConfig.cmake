# find_package(smelt): the imported program smelt::smelt, the libraries smelt::runtime and
# smelt::runner, and the functions smelt_add_module and smelt_add_executable. docs/cmake.md is the
# manual. Nothing here is compiled ahead, so one installation serves every toolchain.
if(CMAKE_VERSION VERSION_LESS 3.20)
  set(smelt_FOUND FALSE)
  set(smelt_NOT_FOUND_MESSAGE "smelt needs CMake 3.20 or later")
  return()
endif()

cmake_policy(PUSH)
cmake_policy(VERSION 3.20...3.31)

if(NOT CMAKE_C_COMPILER_LOADED)
  enable_language(C)
endif()

include(${CMAKE_CURRENT_LIST_DIR}/smeltRuntime.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/smeltModules.cmake)

if(NOT CMAKE_C_COMPILER_ID MATCHES "^(GNU|Clang|AppleClang)$")
  set(smelt_FOUND FALSE)
  set(smelt_NOT_FOUND_MESSAGE
      "smelt's C needs clang, gcc or zig cc, and ${CMAKE_C_COMPILER} is none of those")
elseif(NOT TARGET smelt::smelt)
  _smelt_import()
endif()

cmake_policy(POP)
