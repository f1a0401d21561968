# Language standards, warnings and output directories.
set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# The build tree is laid out like an installed prefix: bin/smelt finds lib/smelt and share/smelt.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# Assertions stay on in a release: a wrong translation is worse than a stop.
foreach(language IN ITEMS C CXX)
  string(REPLACE "-O3 -DNDEBUG" "-O2" CMAKE_${language}_FLAGS_RELEASE
                 "${CMAKE_${language}_FLAGS_RELEASE}")
endforeach()

# A project that includes this one may have no build type, and still wants a quick translator.
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  string(APPEND CMAKE_CXX_FLAGS " -O2")
endif()

# Every target links this, for the warnings and for includes from the repository's root.
add_library(smelt_warnings INTERFACE)
target_compile_options(smelt_warnings INTERFACE
  -Wall -Wextra -Wno-missing-field-initializers $<$<BOOL:${SMELT_WERROR}>:-Werror>)
target_include_directories(smelt_warnings INTERFACE ${PROJECT_SOURCE_DIR})
