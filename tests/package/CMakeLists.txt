foreach(name IN ITEMS cmake package sources)
  smelt_add_test(${name}_test DEPENDS smelt_documents SOURCES ${name}_test.cc)
  target_link_libraries(${name}_test PRIVATE outside_fixture)
endforeach()
target_sources(package_test PRIVATE manual_test.cc)

cmake_path(GET CMAKE_COMMAND PARENT_PATH tools)
add_library(outside_fixture OBJECT fixture.cc ../cli/fixture.cc)
target_link_libraries(outside_fixture PRIVATE smelt_support GTest::gmock)
target_compile_options(outside_fixture PRIVATE -O0)
smelt_use_precompiled(smelt_test_headers outside_fixture)
target_compile_definitions(outside_fixture PUBLIC
  SMELT_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
  SMELT_BINARY_DIR="${PROJECT_BINARY_DIR}"
  SMELT_EXECUTABLE="${PROJECT_BINARY_DIR}/bin/smelt"
  SMELT_C_COMPILER="${CMAKE_C_COMPILER}"
  SMELT_CXX_COMPILER="${CMAKE_CXX_COMPILER}"
  SMELT_CMAKE="${CMAKE_COMMAND}"
  SMELT_CPACK="${tools}/cpack")
