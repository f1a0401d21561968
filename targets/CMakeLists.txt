file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_library(smelt_targets STATIC ${sources})
target_link_libraries(smelt_targets PUBLIC smelt_support smelt_translator
                                    PRIVATE nlohmann_json::nlohmann_json)
target_include_directories(smelt_targets PRIVATE ${PROJECT_SOURCE_DIR}/rt/include
                                                 ${PROJECT_SOURCE_DIR}/rt/runner/include)
