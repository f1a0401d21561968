smelt_add_test(wasm2c_test DEPENDS smelt LIBRARIES smelt_translator
  SOURCES command_test.cc hosts_test.cc stock.cc ../cli/fixture.cc)
target_compile_definitions(wasm2c_test PRIVATE SMELT_C_COMPILER="${CMAKE_C_COMPILER}"
                                               SMELT_CXX_COMPILER="${CMAKE_CXX_COMPILER}")
