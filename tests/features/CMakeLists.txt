smelt_add_test(features_test DEPENDS smelt SOURCES features_test.cc accesses_test.cc
               frames_test.cc ../cli/fixture.cc LIBRARIES smelt_translator)
target_compile_definitions(features_test PRIVATE SMELT_C_COMPILER="${CMAKE_C_COMPILER}")
