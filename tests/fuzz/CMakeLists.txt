# The fuzzer, with its own instrumented copy of the translator. Only run.sh builds these.
get_target_property(sources smelt_translator SOURCES)
set(instrumentation -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)

add_library(fuzz_translator OBJECT EXCLUDE_FROM_ALL ${sources})
set_target_properties(fuzz_translator PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
target_compile_definitions(fuzz_translator PUBLIC _GLIBCXX_ASSERTIONS)
target_compile_options(fuzz_translator PUBLIC -O1 -gline-tables-only ${instrumentation})
target_link_options(fuzz_translator INTERFACE ${instrumentation})
target_link_libraries(fuzz_translator PUBLIC smelt_support wabt::wabt smelt_llvm)

if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  add_executable(fuzz_translate EXCLUDE_FROM_ALL target.cc)
  target_link_libraries(fuzz_translate PRIVATE fuzz_translator)
  add_executable(fuzz_corpus EXCLUDE_FROM_ALL corpus.cc)
  target_link_libraries(fuzz_corpus PRIVATE smelt_wast smelt_translator smelt_support)
  set_target_properties(fuzz_translate fuzz_corpus PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
endif()
