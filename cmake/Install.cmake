# What a prefix holds besides the program and the runtime: the CMake package, pkg-config's file, the
# manual and the completions. All but the documents is in the build tree too.
include(CMakePackageConfigHelpers)

set(package ${PROJECT_BINARY_DIR}/share/cmake/smelt)
file(GLOB files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/cmake/package/*)
foreach(file IN LISTS files)
  cmake_path(GET file FILENAME name)
  configure_file(${file} ${package}/${name} COPYONLY)
endforeach()
write_basic_package_version_file(${package}/smeltConfigVersion.cmake
  COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)
install(DIRECTORY ${package} DESTINATION share/cmake)

if(TARGET smelt_prebuilt)
  configure_file(cmake/smelt.pc.in lib/pkgconfig/smelt.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/lib/pkgconfig/smelt.pc DESTINATION lib/pkgconfig)
endif()

# smelt_generate(WHAT PATH): the output of `smelt generate WHAT`, at PATH under the prefix.
function(smelt_generate what path)
  cmake_path(GET path PARENT_PATH directory)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${directory})
  add_custom_command(OUTPUT ${PROJECT_BINARY_DIR}/${path} DEPENDS smelt
    COMMAND smelt generate ${what} > ${PROJECT_BINARY_DIR}/${path} VERBATIM)
  target_sources(smelt_documents PRIVATE ${PROJECT_BINARY_DIR}/${path})
  install(FILES ${PROJECT_BINARY_DIR}/${path} DESTINATION ${directory})
endfunction()

add_custom_target(smelt_documents ALL)
smelt_generate(man share/man/man1/smelt.1)
smelt_generate(bash share/bash-completion/completions/smelt)
smelt_generate(zsh share/zsh/site-functions/_smelt)
smelt_generate(fish share/fish/vendor_completions.d/smelt.fish)

install(FILES LICENSE README.md DESTINATION share/doc/smelt)
install(DIRECTORY docs examples DESTINATION share/doc/smelt PATTERN build EXCLUDE)
