# A script: lays out FILES, which are under SOURCE, in DESTINATION so that it is the only include
# directory they need, and writes rt/all.c, which includes the native runtime's sources.
file(REMOVE_RECURSE ${DESTINATION})
set(all "// smelt's native runtime, for wasm-rt-impl.c.\n")
foreach(path IN LISTS FILES)
  file(RELATIVE_PATH name ${SOURCE} ${path})
  string(REGEX REPLACE "^(wasm2c|include)/" "" name ${name})
  string(REGEX REPLACE "^(core|platform(/[a-z]+)?)/" "rt/" name ${name})
  configure_file(${path} ${DESTINATION}/${name} COPYONLY)
  if(name MATCHES "^rt/(.*\\.c)$")
    string(APPEND all "#undef _GNU_SOURCE\n#include \"${CMAKE_MATCH_1}\"\n")
  endif()
endforeach()
foreach(name IN ITEMS condition.c condition.h)  # users' builds may still name them
  file(WRITE ${DESTINATION}/rt/${name} "// Its code is in other files of rt/.\n")
endforeach()
file(CREATE_LINK ../third-party/simde ${DESTINATION}/simde SYMBOLIC)
file(WRITE ${DESTINATION}/rt/all.c "${all}")
