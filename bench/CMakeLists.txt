add_library(smelt_bench STATIC
  artifacts.cc calibration.cc harness.cc launcher.cc machine.cc results.cc runtime.cc sampler.cc
  workload.cc report/compare.cc report/html.cc report/report.cc report/rival.cc report/scores.cc
  report/statistics.cc report/text.cc report/verdict.cc)
target_link_libraries(smelt_bench PUBLIC smelt_support PRIVATE smelt_targets
                                                               nlohmann_json::nlohmann_json)

# What the harness needs at run time goes to share/smelt/bench, which is installed with the rest.
set(data ${PROJECT_BINARY_DIR}/share/smelt/bench)
foreach(name IN ITEMS run_wasi.mjs runtimes.ini wasm2c_host.c)
  configure_file(runtimes/${name} ${data}/${name} COPYONLY)
endforeach()

add_executable(smelt_bench_launch launch.c)
target_link_libraries(smelt_bench_launch PRIVATE smelt_warnings)
set_target_properties(smelt_bench_launch PROPERTIES OUTPUT_NAME launch
                                                    RUNTIME_OUTPUT_DIRECTORY ${data})
add_dependencies(smelt_bench smelt_bench_launch)
install(TARGETS smelt_bench_launch DESTINATION share/smelt/bench)
