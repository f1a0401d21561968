# Gives a project that has smelt as a subdirectory all that find_package(smelt) does. The program is
# not there yet to be asked for the compiler's flags, so they are written to files once it is built.
include(${PROJECT_SOURCE_DIR}/cmake/package/smeltRuntime.cmake)
include(${PROJECT_SOURCE_DIR}/cmake/package/smeltModules.cmake)

add_executable(smelt::smelt ALIAS smelt)

_smelt_describe_toolchain()
set(flags ${PROJECT_BINARY_DIR}/flags)
add_custom_command(
  OUTPUT ${flags}/module ${flags}/runtime
  COMMAND ${CMAKE_COMMAND} -E make_directory ${flags}
  COMMAND smelt ${query} > ${flags}/module
  COMMAND sed s/-fno-stack-protector// ${flags}/module > ${flags}/runtime
  DEPENDS smelt
  VERBATIM)
add_custom_target(smelt_flag_files DEPENDS ${flags}/module ${flags}/runtime)
set_property(GLOBAL PROPERTY SMELT_MODULE_FLAGS "\"@${flags}/module\"")
set_property(GLOBAL PROPERTY SMELT_RUNTIME_FLAGS "\"@${flags}/runtime\"")

execute_process(COMMAND ${CMAKE_COMMAND} "-DFILES=${SMELT_RUNTIME_FILES}" ${SMELT_STAGE_RUNTIME}
                COMMAND_ERROR_IS_FATAL ANY)
_smelt_add_runtime(${PROJECT_BINARY_DIR}/share/smelt)
