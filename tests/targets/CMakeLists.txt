foreach(name IN ITEMS targets library other_systems)
  smelt_add_test(${name}_test DEPENDS smelt SOURCES ${name}_test.cc ../cli/fixture.cc
                 LIBRARIES smelt_targets)
  target_compile_definitions(${name}_test PRIVATE SMELT_C_COMPILER="${CMAKE_C_COMPILER}")
endforeach()
target_sources(targets_test PRIVATE probe_test.cc)
