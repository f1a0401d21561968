add_library(smelt_fmt STATIC fmt.cc)
target_include_directories(smelt_fmt SYSTEM PUBLIC
  $<TARGET_PROPERTY:fmt::fmt-header-only,INTERFACE_INCLUDE_DIRECTORIES>)

add_library(smelt_support STATIC error.cc file.cc hash.cc includes.cc interrupt.cc jobs.cc
                                 prefix.cc process.cc progress.cc spawn.cc temp_dir.cc text.cc)
target_include_directories(smelt_support SYSTEM PRIVATE ${SMELT_XXHASH_INCLUDE_DIR})
target_link_libraries(smelt_support PUBLIC smelt_warnings smelt_fmt Threads::Threads
                                    PRIVATE smelt_words)
