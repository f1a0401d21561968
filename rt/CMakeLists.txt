# The runtime that generated code links against.
find_package(Threads REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS backtrace/*.c core/*.c gc/*.c platform/*.c)
add_library(smelt_rt STATIC ${sources})
target_include_directories(smelt_rt PUBLIC include)
target_compile_options(smelt_rt PRIVATE ${SMELT_RT_PRIVATE_HEADERS})
target_link_libraries(smelt_rt PUBLIC Threads::Threads PRIVATE smelt_warnings)

add_subdirectory(runner)
add_subdirectory(wasm2c)
