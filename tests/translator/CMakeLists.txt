smelt_add_test(translator_test LIBRARIES smelt_translator smelt_fmt SOURCES
  analysis_test.cc emit_test.cc golden_test.cc loops_test.cc multiply_test.cc passes_test.cc
  read_test.cc validate_test.cc whole_test.cc verify_test.cc)
