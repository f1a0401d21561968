# A script: copies the runtime's FILES from SOURCE to DESTINATION with the headers of SIMDe that
# they need, and writes the manifest that targets/runtime_files.cc and smeltConfig.cmake read. SIMDE
# is the directory that holds simde/.
cmake_minimum_required(VERSION 3.25)

set(staged manifest third-party/simde/COPYING)
set(headers "")
set(everything "")
set(sources "")
set(wanted "")
foreach(path IN LISTS FILES)
  # Users' builds name the installed paths, so those do not follow the source tree.
  string(REGEX REPLACE "/platform/([a-z]+/)?([^/]*\\.c)$" "/\\2" name ${path})
  string(REGEX REPLACE "^rt/(backtrace|core|platform)/" "rt/" name ${name})
  string(REGEX REPLACE "^rt/runner/" "runner/" name ${name})
  string(REGEX REPLACE "^cli/wast/" "wast/" name ${name})
  configure_file(${SOURCE}/${path} ${DESTINATION}/${name} COPYONLY)
  list(APPEND staged ${name})
  file(SHA256 ${SOURCE}/${path} hash)
  string(APPEND everything " ${name} ${hash}")
  if(name MATCHES "\\.c$")
    string(APPEND sources "${name}\n")
  elseif(name MATCHES "^(rt|runner)/include/|^wast/")
    string(APPEND headers " ${name} ${hash}")
  endif()
  file(STRINGS ${SOURCE}/${path} lines REGEX "^#include <simde/")
  list(TRANSFORM lines REPLACE ".*<(.*)>.*" "\\1")
  list(APPEND wanted ${lines})
endforeach()

# What these held has moved, and users' builds may still name them.
foreach(name IN ITEMS runner/dwarf.c runner/dwarf.h runner/dwarf_ranges.c runner/elf.c runner/reader.h
                      runner/symbols.h rt/condition.c rt/condition.h)
  file(CONFIGURE OUTPUT ${DESTINATION}/${name} CONTENT "// Its code is in other files of rt/.\n")
  list(APPEND staged ${name})
endforeach()

# The collector stays in a folder of its own, so that a build that takes rt/*.c does not get it.
foreach(name IN ITEMS internal.h pages.h)
  file(CONFIGURE OUTPUT ${DESTINATION}/rt/gc/${name} CONTENT "#include \"../${name}\"\n")
  list(APPEND staged rt/gc/${name})
endforeach()

# Writing through a link would change SIMDe's own files.
if(IS_SYMLINK ${DESTINATION}/third-party/simde)
  file(REMOVE ${DESTINATION}/third-party/simde)
endif()
while(wanted)
  list(POP_FRONT wanted name)
  if(third-party/${name} IN_LIST staged)
    continue()
  endif()
  configure_file(${SIMDE}/${name} ${DESTINATION}/third-party/${name} COPYONLY)
  list(APPEND staged third-party/${name})
  file(SHA256 ${SIMDE}/${name} hash)
  string(APPEND headers " ${hash}")
  string(APPEND everything " ${hash}")
  file(STRINGS ${SIMDE}/${name} lines REGEX "^ *# *include \"")
  foreach(line IN LISTS lines)
    string(REGEX REPLACE ".*\"(.*)\".*" "${name}/../\\1" included "${line}")
    cmake_path(NORMAL_PATH included)
    list(APPEND wanted ${included})
  endforeach()
endwhile()

# SIMDe installs no licence file. The same text opens its header.
file(READ ${SIMDE}/simde/wasm/simd128.h licence LIMIT 4096)
string(FIND "${licence}" "*/" end)
string(SUBSTRING "${licence}" 0 ${end} licence)
string(REGEX REPLACE "[/ ]\\* ?" "" licence "${licence}")
file(WRITE ${DESTINATION}/third-party/simde/COPYING "${licence}")

file(GLOB_RECURSE stale RELATIVE ${DESTINATION} ${DESTINATION}/*)
list(FILTER stale INCLUDE REGEX "^(rt|wasi|runner|wast|third-party)/")  # others stage the rest
list(REMOVE_ITEM stale ${staged})
foreach(name IN LISTS stale)
  file(REMOVE ${DESTINATION}/${name})
endforeach()

string(SHA256 headers "${headers}")
string(SHA256 everything "${everything}")
file(WRITE ${DESTINATION}/manifest.new "smelt runtime 1\n${headers}\n${everything}\n${sources}")
file(RENAME ${DESTINATION}/manifest.new ${DESTINATION}/manifest)
