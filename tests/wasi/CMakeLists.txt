# Tests of the WASI layer and the runner.
smelt_add_test(wasi_test
  SOURCES files_test.cc guest.cc options_test.cc process_test.cc sandbox_test.cc streams_test.cc
          unstable_test.cc
  LIBRARIES smelt_runner_sources)
smelt_add_test(wasi_run_test
  SOURCES guest.cc run_test.cc suite_test.cc
  LIBRARIES smelt_wasi nlohmann_json::nlohmann_json
  DEPENDS smelt)

if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  smelt_add_test(wasi_wine_test
    SOURCES files_test.cc guest.cc sandbox_test.cc wine/client.cc wine/names_test.cc
    DEPENDS smelt)
  target_include_directories(wasi_wine_test PRIVATE
    $<TARGET_PROPERTY:smelt_wasi,INTERFACE_INCLUDE_DIRECTORIES>)
endif()

# The fuzzer has its own copy of the WASI layer, built with the sanitizers where they can be linked.
include(CheckCSourceCompiles)
set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
set(CMAKE_REQUIRED_LINK_OPTIONS ${sanitizers})
check_c_source_compiles("int main(void) { return 0; }" SMELT_HAVE_SANITIZERS)
unset(CMAKE_REQUIRED_LINK_OPTIONS)
if(NOT SMELT_HAVE_SANITIZERS)
  message(WARNING "The sanitizers cannot be linked: the WASI fuzzer will run without them.")
  set(sanitizers)
endif()

get_target_property(sources smelt_wasi SOURCES)
list(TRANSFORM sources PREPEND ${PROJECT_SOURCE_DIR}/wasi/)
add_library(smelt_wasi_sanitized STATIC ${sources})
set_target_properties(smelt_wasi_sanitized PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
target_include_directories(smelt_wasi_sanitized PUBLIC
  $<TARGET_PROPERTY:smelt_wasi,INTERFACE_INCLUDE_DIRECTORIES>)
target_compile_options(smelt_wasi_sanitized PRIVATE -O1 -g ${sanitizers})
target_link_options(smelt_wasi_sanitized INTERFACE ${sanitizers})
target_link_libraries(smelt_wasi_sanitized PUBLIC smelt_rt Threads::Threads PRIVATE smelt_warnings)
smelt_add_test(wasi_fuzz_test SOURCES fuzz_test.cc guest.cc LIBRARIES smelt_wasi_sanitized)
