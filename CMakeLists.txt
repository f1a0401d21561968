# The whole project. Each directory describes its own targets; cmake/ holds what they share.
cmake_minimum_required(VERSION 3.25)
project(smelt VERSION 0.1.0 LANGUAGES C CXX)

option(SMELT_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(SMELT_WERROR "Treat warnings as errors" ${PROJECT_IS_TOP_LEVEL})

if(NOT PROJECT_IS_TOP_LEVEL AND CMAKE_CROSSCOMPILING AND NOT CMAKE_CROSSCOMPILING_EMULATOR)
  message(WARNING "smelt would be built for another machine, where this build cannot run it. "
                  "Install it on this one, and use find_package(smelt).")
endif()

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()

include(cmake/Settings.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Precompiled.cmake)
include(cmake/Runtime.cmake)

foreach(directory IN ITEMS support translator rt wasi targets bench cli)
  add_subdirectory(${directory})
endforeach()

# ccache saves more than a precompiled header does, and cannot cache what uses one.
if(NOT CMAKE_CXX_COMPILER_LAUNCHER)
  smelt_add_precompiled(smelt_headers)
  smelt_use_precompiled(smelt_headers
    smelt_support smelt_translator smelt_targets smelt_wast smelt_bench smelt)
endif()

include(cmake/Install.cmake)
if(PROJECT_IS_TOP_LEVEL)
  include(cmake/Package.cmake)
elseif(NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR)
  include(cmake/Subproject.cmake)
endif()

if(SMELT_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
