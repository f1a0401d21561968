# The runtime's files go to share/smelt, for compiling programs with any compiler.

# The sources of a `platform` folder are installed beside those that use them, and rt's parts as one
# directory. So they include each other's headers by name alone. These flags find them in this tree.
set(SMELT_RT_PRIVATE_HEADERS rt/platform rt/backtrace rt/runner rt/core)
list(TRANSFORM SMELT_RT_PRIVATE_HEADERS PREPEND -iquote${PROJECT_SOURCE_DIR}/)

set(patterns "")
foreach(directory IN ITEMS rt/backtrace rt/core rt/gc rt/platform rt/include rt/runner wasi cli/wast/host)
  foreach(extension IN ITEMS c h def)
    list(APPEND patterns ${PROJECT_SOURCE_DIR}/${directory}/*.${extension})
  endforeach()
endforeach()
file(GLOB_RECURSE names CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${patterns})
list(APPEND names LICENSE)
list(TRANSFORM names PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE files)

set(share ${PROJECT_BINARY_DIR}/share/smelt)
set(script ${PROJECT_SOURCE_DIR}/cmake/StageRuntime.cmake)
set(SMELT_RUNTIME_FILES ${names})
set(SMELT_STAGE_RUNTIME
  -DSOURCE=${PROJECT_SOURCE_DIR} -DDESTINATION=${share} -DSIMDE=${SMELT_SIMDE_INCLUDE_DIR} -P ${script})
add_custom_command(
  OUTPUT ${share}/manifest
  COMMAND ${CMAKE_COMMAND} "-DFILES=${names}" ${SMELT_STAGE_RUNTIME}
  DEPENDS ${files} ${script}
  COMMENT "Staging the runtime's files"
  VERBATIM)
add_custom_target(smelt_runtime_files DEPENDS ${share}/manifest)
install(DIRECTORY ${share} DESTINATION share)

set(default_cc ${PROJECT_BINARY_DIR}/lib/smelt/default-cc)
file(CONFIGURE OUTPUT ${default_cc} CONTENT "${CMAKE_C_COMPILER}\n")
install(FILES ${default_cc} DESTINATION lib/smelt)

# They are also compiled ahead for the default compiler, unless this build is instrumented.
if(NOT CMAKE_C_FLAGS MATCHES "sanitize|coverage|profile")
  list(FILTER files INCLUDE REGEX "\\.c$")
  add_library(smelt_prebuilt STATIC ${files})
  set_target_properties(smelt_prebuilt PROPERTIES
    OUTPUT_NAME smelt_runtime
    ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/smelt
    INTERPROCEDURAL_OPTIMIZATION OFF
    POSITION_INDEPENDENT_CODE ON)
  target_compile_options(smelt_prebuilt PRIVATE
    $<IF:$<C_COMPILER_ID:GNU>,-Os,-Oz> -fno-plt -ffunction-sections -fdata-sections
    -fno-strict-aliasing ${SMELT_RT_PRIVATE_HEADERS})
  # The tables for unwinding are an eighth of a small program. They are shorter with a frame pointer,
  # and needless in code that is never on the stack at a trap.
  target_compile_options(smelt_prebuilt PRIVATE -fno-asynchronous-unwind-tables)
  list(FILTER files INCLUDE REGEX "/rt/core/|/(backtrace/record|platform/unwinder|posix/signals|wasi/entry|runner/(main|program))\\.c$")
  set_source_files_properties(${files} PROPERTIES COMPILE_OPTIONS "-funwind-tables;-fno-omit-frame-pointer")
  # The collector is much of a program's time, and only those that need it link it.
  file(GLOB files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/rt/gc/*.c)
  set_source_files_properties(${files} PROPERTIES COMPILE_OPTIONS "-O2;-funwind-tables")
  target_include_directories(smelt_prebuilt PRIVATE
    ${PROJECT_SOURCE_DIR}/rt/include ${PROJECT_SOURCE_DIR}/wasi/include
    ${PROJECT_SOURCE_DIR}/rt/runner/include)
  target_link_libraries(smelt_prebuilt PRIVATE smelt_warnings)
  add_dependencies(smelt_runtime_files smelt_prebuilt)
  install(TARGETS smelt_prebuilt ARCHIVE DESTINATION lib/smelt)
endif()
