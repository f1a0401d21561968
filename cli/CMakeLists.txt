add_subdirectory(wast)

file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_executable(smelt ${sources})
target_link_libraries(smelt PRIVATE smelt_bench smelt_targets smelt_run_options smelt_wast CLI11::CLI11)
set_source_files_properties(input.cc main.cc wasm2c.cc PROPERTIES
  COMPILE_DEFINITIONS SMELT_VERSION="${PROJECT_VERSION}")
add_dependencies(smelt smelt_runtime_files)
install(TARGETS smelt)

# Loading shared libraries would take longer than all the rest of a cached `smelt run`.
include(CheckLinkerFlag)
check_linker_flag(CXX -static SMELT_CAN_LINK_STATICALLY)
if(SMELT_CAN_LINK_STATICALLY AND NOT CMAKE_CXX_FLAGS MATCHES "sanitize")
  target_link_options(smelt PRIVATE -static)
endif()
