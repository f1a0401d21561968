# The script reader is built here, since nothing else needs it. host/ is part of the runtime.
add_library(smelt_wast STATIC plan.cc script_runner.cc skips.cc values.cc
  ${PROJECT_SOURCE_DIR}/translator/read/script.cc
  ${PROJECT_SOURCE_DIR}/translator/read/script_lexer.cc)
target_link_libraries(smelt_wast PUBLIC smelt_targets PRIVATE wabt::wabt)
target_include_directories(smelt_wast PRIVATE ${PROJECT_SOURCE_DIR}/rt/include)
