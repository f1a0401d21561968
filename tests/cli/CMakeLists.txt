smelt_add_test(cli_test DEPENDS smelt SOURCES
  assembler_test.cc bad_input_test.cc build_test.cc cache_test.cc cost_test.cc fixture.cc
  inspect_test.cc profile_test.cc quick_test.cc run_test.cc signals_test.cc units_test.cc
  wast_test.cc)
smelt_add_test(cli_output_test DEPENDS smelt SOURCES
  backtrace_test.cc fixture.cc gc_test.cc names_test.cc translate_test.cc wasmtime_test.cc)
foreach(name IN ITEMS cli_test cli_output_test)
  target_compile_definitions(${name} PRIVATE
    SMELT_C_COMPILER="${CMAKE_C_COMPILER}" SMELT_CXX_COMPILER="${CMAKE_CXX_COMPILER}")
endforeach()
