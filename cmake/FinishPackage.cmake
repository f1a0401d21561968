# CPack runs this on the installed files, before it packs them: it takes out what is about the
# machine that built them, and adds the licences of the code that is linked into smelt.
set(prefix ${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX})
set(documents ${prefix}/share/doc/smelt)
set(tools ${CPACK_SMELT_DEPENDENCIES})

file(REMOVE ${prefix}/lib/smelt/default-cc)

# add_licence(NAME CONDA_PACKAGE DEBIAN_PACKAGE [PATTERN...]): from the files under the tools' prefix
# that match, from conda's copy of the package, or from the system's.
function(add_licence name conda debian)
  list(TRANSFORM ARGN PREPEND ${tools}/ OUTPUT_VARIABLE patterns)
  file(GLOB records ${tools}/conda-meta/${conda}-[0-9]*.json)
  if(NOT records)
    set(patterns /usr/share/doc/${debian}/copyright)
  elseif(NOT patterns)
    file(READ ${records} record)
    string(JSON unpacked GET "${record}" extracted_package_dir)
    set(patterns ${unpacked}/info/licenses/*)
  endif()
  file(GLOB files ${patterns})
  if(NOT files)
    message(FATAL_ERROR "The licence of ${name} is not at ${patterns}. Install that package again.")
  endif()
  foreach(file IN LISTS files)
    cmake_path(GET file FILENAME leaf)
    configure_file(${file} ${documents}/licenses/${name}/${leaf} COPYONLY NO_SOURCE_PERMISSIONS)
  endforeach()
endfunction()

add_licence(CLI11 cli11 libcli11-dev)
add_licence(fmt fmt libfmt-dev)
add_licence(glibc sysroot_linux-* libc6-dev */sysroot/usr/share/licenses/glibc/*)
add_licence(libstdc++ libstdcxx libstdc++6 share/licenses/libstdc++/*)
add_licence(nlohmann-json nlohmann_json nlohmann-json3-dev)
add_licence(SIMDe simde libsimde-dev)
add_licence(wabt wabt wabt)
add_licence(xxHash xxhash libxxhash-dev)

if(CPACK_GENERATOR STREQUAL "DEB")
  file(WRITE ${documents}/copyright
    "smelt is under the Apache License 2.0, in LICENSE beside this file.\n"
    "The licences of the libraries that it includes are in licenses/.\n")
  execute_process(COMMAND gzip -9n ${prefix}/share/man/man1/smelt.1 COMMAND_ERROR_IS_FATAL ANY)
  # Debian's zsh looks here, and in site-functions only under /usr/local.
  file(RENAME ${prefix}/share/zsh/site-functions ${prefix}/share/zsh/vendor-completions)
endif()
