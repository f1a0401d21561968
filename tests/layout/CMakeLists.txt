# The runtime's files call each other through shared headers, so its objects are read as well.
set(libraries smelt_rt smelt_words smelt_run_options smelt_runner_sources smelt_wasi smelt_wasm2c_layer)
list(TRANSFORM libraries REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE objects)
set(list ${CMAKE_CURRENT_BINARY_DIR}/objects.txt)
file(GENERATE OUTPUT ${list} CONTENT "$<JOIN:${objects},\n>")

smelt_add_test(layout_test SOURCES layout_test.cc rules.cc uses.cc DEPENDS ${libraries})
target_compile_definitions(layout_test PRIVATE
  SMELT_RUNTIME_OBJECTS="${list}" SMELT_NM="${CMAKE_NM}" SMELT_C_COMPILER="${CMAKE_C_COMPILER}")
