file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_library(smelt_targets STATIC ${sources})
target_link_libraries(smelt_targets PUBLIC smelt_support smelt_translator)
