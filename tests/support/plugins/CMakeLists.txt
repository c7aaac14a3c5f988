# Plugins for the host's tests. Each lands alone in test_plugins/<name>/, so that a test loads only the one it is about.
function(flakecast_test_plugin name source)
  add_library(test_plugin_${name} MODULE ${source})
  target_include_directories(test_plugin_${name} PRIVATE "${PROJECT_SOURCE_DIR}/core/sdk/include")
  target_compile_definitions(test_plugin_${name} PRIVATE ${ARGN})
  set_target_properties(test_plugin_${name} PROPERTIES
    PREFIX "" OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/test_plugins/${name}")
endfunction()

flakecast_test_plugin(plain_c plain_c.c MAJORS_AHEAD=0)
flakecast_test_plugin(future_abi plain_c.c MAJORS_AHEAD=1)
flakecast_test_plugin(probes probes.cpp)
target_link_libraries(test_plugin_probes PRIVATE flakecast::sdk)
flakecast_test_plugin(feeds feeds.cpp)
target_link_libraries(test_plugin_feeds PRIVATE flakecast::sdk)

# It stands for every plugin that was built against the first release, so its copy of abi.h is never updated.
flakecast_test_plugin(frozen frozen/frozen.c)
set_target_properties(test_plugin_frozen PROPERTIES INCLUDE_DIRECTORIES "")

add_executable(bench_probe bench_probe.cpp)
target_link_libraries(bench_probe PRIVATE flakecast_testing)
set_target_properties(bench_probe PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/test_plugins")
