# WASI previews 0 and 1, on the runtime's public interface.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c)
add_library(smelt_wasi STATIC ${sources})
target_include_directories(smelt_wasi PUBLIC include ${PROJECT_SOURCE_DIR}/rt/include)
target_link_libraries(smelt_wasi PUBLIC smelt_rt Threads::Threads PRIVATE smelt_warnings)
