function(translate_as name source)
  add_custom_command(OUTPUT ${name}.c ${name}.h DEPENDS smelt ${source}.wat
    COMMAND smelt translate ${ARGN} ${CMAKE_CURRENT_SOURCE_DIR}/${source}.wat -o ${name}.c)
endfunction()
function(translate name)
  translate_as(${name} ${name} ${ARGN})
endfunction()
translate(library --callbacks)
translate_as(moving library --callbacks --bounds=explicit)
translate_as(lenient mutable --callbacks --trap-unknown-imports --rename-export add=append)
translate_as(strict mutable --rename-import env::second=env::invoke_d)
translate(plugin --interruptible)
translate(starter --interruptible)
translate(counter)
translate(deep)
translate(reactor)
translate(threaded)
translate(eager)

add_library(embedding_test_modules STATIC plugin.c starter.c counter.c deep.c reactor.c
                                          threaded.c eager.c library.c moving.c lenient.c strict.c)
target_include_directories(embedding_test_modules SYSTEM INTERFACE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(embedding_test_modules PUBLIC smelt_wasi m PRIVATE smelt_warnings)

smelt_add_test(embedding_test LIBRARIES embedding_test_modules
               SOURCES fault_test.cc initialize_test.cc interrupt_test.cc stack_test.cc
                       wrapper_test.cc callback_test.cc data_test.cc imports_test.cc
                       snapshot_test.cc)

# Its text needs an assembler. A program of its own leaves the others without the collector.
find_program(SMELT_TEST_ASSEMBLER NAMES wasm-tools wasm-as HINTS ${PROJECT_BINARY_DIR}/bin)
if(SMELT_TEST_ASSEMBLER)
  translate(objects --interruptible --callbacks)
  translate(keeper)
  add_library(objects_test_module STATIC objects.c keeper.c)
  target_link_libraries(objects_test_module PUBLIC embedding_test_modules PRIVATE smelt_warnings)
  smelt_add_test(objects_test SOURCES objects_test.cc LIBRARIES objects_test_module)
else()
  message(STATUS "objects_test is left out: it needs wasm-tools or wasm-as")
endif()

# These compile hosts of their own, among them stress.c under the sanitizers.
smelt_add_test(hosts_test SOURCES hosts_test.cc DEPENDS embedding_test_modules)
target_compile_definitions(hosts_test PRIVATE
  SMELT_TEST_CC="${CMAKE_C_COMPILER}" SMELT_TEST_CXX="${CMAKE_CXX_COMPILER}")
add_executable(embedding_stress stress.c)
set_target_properties(embedding_stress PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(embedding_stress PRIVATE embedding_test_modules smelt_warnings)
add_dependencies(hosts_test embedding_stress)
