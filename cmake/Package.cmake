# The tarball and the Debian package, which `./dev package` has CPack make.
set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/package)
string(TOLOWER "smelt-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}"
       CPACK_PACKAGE_FILE_NAME)
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "ahead-of-time compiler from WebAssembly to C")
set(CPACK_PACKAGE_DESCRIPTION
"smelt translates WebAssembly modules into C. It runs them in a WASI sandbox,
builds them into executables, or makes them libraries for C and C++ programs.")
set(CPACK_PACKAGE_CONTACT "The smelt project" CACHE STRING "The Debian package's maintainer")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PRE_BUILD_SCRIPTS ${PROJECT_SOURCE_DIR}/cmake/FinishPackage.cmake)
cmake_path(GET SMELT_WABT_INCLUDE_DIR PARENT_PATH CPACK_SMELT_DEPENDENCIES)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
# The archive of the runtime is compiled against the C library of the pinned tools.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "clang | gcc, libc6-dev (>= 2.34)")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cmake (>= 3.20), pkgconf")

include(CPack)
