# The main() of built executables. The smelt command links only what reads words and options.
add_library(smelt_words STATIC quantity.c words.c)
target_link_libraries(smelt_words PRIVATE smelt_warnings)

add_library(smelt_run_options STATIC options.c)
target_include_directories(smelt_run_options PUBLIC include ${PROJECT_SOURCE_DIR}/rt/include)
target_link_libraries(smelt_run_options PUBLIC smelt_words PRIVATE smelt_warnings)

# Programs link the staged copy. This one is for the warnings and clang-tidy.
add_library(smelt_runner_sources STATIC
  finish.c grants.c main.c program.c report.c values.c
  platform/counters.c platform/cpu.c platform/posix_process.c platform/windows_process.c)
target_compile_options(smelt_runner_sources PRIVATE ${SMELT_RT_PRIVATE_HEADERS})
target_link_libraries(smelt_runner_sources PUBLIC smelt_run_options smelt_wasi PRIVATE smelt_warnings)
