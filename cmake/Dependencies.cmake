# Third-party packages. None is a shared library, so that smelt starts fast and runs anywhere.
find_package(Threads REQUIRED)
find_package(fmt CONFIG REQUIRED)
find_package(CLI11 CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_path(SMELT_XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
find_path(SMELT_SIMDE_INCLUDE_DIR simde/wasm/simd128.h REQUIRED)

# wabt's own package links OpenSSL, for a hash that only its C writer takes. smelt uses neither.
find_library(SMELT_WABT_LIBRARY NAMES libwabt.a wabt REQUIRED)
find_path(SMELT_WABT_INCLUDE_DIR wabt/binary-reader.h REQUIRED)
add_library(wabt::wabt UNKNOWN IMPORTED)
set_target_properties(wabt::wabt PROPERTIES IMPORTED_LOCATION ${SMELT_WABT_LIBRARY}
                                            INTERFACE_INCLUDE_DIRECTORIES ${SMELT_WABT_INCLUDE_DIR})

# LLVM reads DWARF and demangles names. Its own package would link zlib and zstd as shared libraries.
find_path(SMELT_LLVM_INCLUDE_DIR llvm/DebugInfo/DWARF/DWARFContext.h REQUIRED
          PATHS /usr/lib/llvm-22/include)
add_library(smelt_llvm INTERFACE)
target_include_directories(smelt_llvm SYSTEM INTERFACE ${SMELT_LLVM_INCLUDE_DIR})
foreach(name IN ITEMS LLVMDebugInfoDWARF LLVMDebugInfoDWARFLowLevel LLVMObject LLVMIRReader
                      LLVMAsmParser LLVMBitReader LLVMCore LLVMRemarks LLVMBitstreamReader
                      LLVMMCParser LLVMMC LLVMTextAPI LLVMBinaryFormat LLVMTargetParser LLVMSupport
                      LLVMDemangle z zstd)
  find_library(SMELT_${name}_LIBRARY lib${name}.a HINTS ${SMELT_LLVM_INCLUDE_DIR}/../lib REQUIRED)
  target_link_libraries(smelt_llvm INTERFACE ${SMELT_${name}_LIBRARY})
endforeach()
target_link_options(smelt_llvm INTERFACE $<$<PLATFORM_ID:Linux>:LINKER:--gc-sections>)
