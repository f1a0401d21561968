# WASI previews 0 and 1, on the runtime's public interface.
add_library(smelt_wasi STATIC
  context.c convert.c create.c descriptor.c entry.c file.c functions.c grant.c guest.c line.c
  link.c nonblocking.c path.c poll.c process.c readdir.c resolve.c socket.c trace.c transfer.c)
target_include_directories(smelt_wasi PUBLIC include ${PROJECT_SOURCE_DIR}/rt/include)
target_link_libraries(smelt_wasi PUBLIC smelt_rt Threads::Threads PRIVATE smelt_warnings)
