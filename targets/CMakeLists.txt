add_library(smelt_targets STATIC compiler.cc cpu.cc flags.cc launcher.cc macros.cc target.cc)
target_link_libraries(smelt_targets PUBLIC smelt_support)
