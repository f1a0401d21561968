# The runtime for `smelt wasm2c`. It goes to share/smelt/wasm2c with a copy of rt/, so that a build
# written for stock wasm2c needs only that one directory.
file(GLOB_RECURSE own CONFIGURE_DEPENDS *.c *.h)
set(rt ${PROJECT_SOURCE_DIR}/rt)
file(GLOB_RECURSE native CONFIGURE_DEPENDS
  ${rt}/core/*.[ch] ${rt}/platform/*.[ch] ${rt}/include/*.h)

set(staged ${PROJECT_BINARY_DIR}/share/smelt/wasm2c)
set(script ${CMAKE_CURRENT_SOURCE_DIR}/Stage.cmake)
add_custom_command(
  OUTPUT ${staged}/rt/all.c
  COMMAND ${CMAKE_COMMAND} "-DFILES=${own};${native}" -DSOURCE=${rt}
          -DDESTINATION=${staged} -P ${script}
  DEPENDS ${own} ${native} ${script}
  COMMENT "Staging the runtime for wasm2c hosts"
  VERBATIM)
add_custom_target(smelt_wasm2c_files DEPENDS ${staged}/rt/all.c)
add_dependencies(smelt_runtime_files smelt_wasm2c_files)

# Users compile the sources. This is for the warnings and clang-tidy.
list(FILTER own INCLUDE REGEX "/layer/[^/]*\\.c$|/wasm-rt-mem-impl\\.c$")
add_library(smelt_wasm2c_layer OBJECT ${own})
target_include_directories(smelt_wasm2c_layer PRIVATE ${rt}/include)
target_link_libraries(smelt_wasm2c_layer PRIVATE smelt_warnings)
