# Compares the reader's verdicts with wabt's and V8's. `./dev test` runs `verdicts`, and only
# `./dev verdicts` builds `verdicts_sanitized`.
add_executable(wabt_judge wabt_judge.cc)
target_link_libraries(wabt_judge PRIVATE smelt_warnings wabt::wabt)

add_library(verdicts_harness STATIC binaries.cc generators.cc invent.cc join.cc judge.cc kinds.cc
                                    mutate.cc run.cc split.cc texts.cc words.cc)
target_compile_definitions(verdicts_harness PUBLIC
  SMELT_SOURCE_DIR="${PROJECT_SOURCE_DIR}" SMELT_BINARY_DIR="${PROJECT_BINARY_DIR}")
target_link_libraries(verdicts_harness PUBLIC smelt_support)
add_dependencies(verdicts_harness wabt_judge)
set_source_files_properties(invent.cc join.cc mutate.cc PROPERTIES COMPILE_OPTIONS -O1)
set_source_files_properties(binaries.cc generators.cc judge.cc kinds.cc main.cc run.cc split.cc texts.cc words.cc
                            PROPERTIES COMPILE_OPTIONS -O0)  # they take little of a run's time

add_executable(verdicts main.cc)
target_link_libraries(verdicts PRIVATE verdicts_harness smelt_translator)

# An instrumented copy of the reader, the IR and its verifier.
get_target_property(reader smelt_translator SOURCES)
list(FILTER reader EXCLUDE REGEX "/translator/(passes|emit)/|/(read/read|ir/print).cc$")
set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
add_library(sanitized_reader STATIC EXCLUDE_FROM_ALL ${reader})
target_compile_definitions(sanitized_reader PRIVATE _GLIBCXX_ASSERTIONS)
target_compile_options(sanitized_reader PRIVATE -O1 -gline-tables-only ${sanitizers})
target_link_libraries(sanitized_reader PUBLIC smelt_warnings smelt_fmt wabt::wabt smelt_llvm
                                            Threads::Threads)

# It comes first, so that its copy of each inline function is the one that is linked.
add_executable(verdicts_sanitized EXCLUDE_FROM_ALL main.cc)
target_link_options(verdicts_sanitized PRIVATE ${sanitizers})
target_link_libraries(verdicts_sanitized PRIVATE
  $<LINK_LIBRARY:WHOLE_ARCHIVE,sanitized_reader> verdicts_harness)

set_target_properties(sanitized_reader verdicts_sanitized PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
set_target_properties(wabt_judge verdicts verdicts_sanitized PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
