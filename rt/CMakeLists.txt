# The runtime that generated code links against.
find_package(Threads REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(smelt_rt STATIC ${sources})
target_include_directories(smelt_rt PUBLIC include)
target_link_libraries(smelt_rt PUBLIC Threads::Threads PRIVATE smelt_warnings)
