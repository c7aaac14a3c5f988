add_executable(deliver deliver.cpp)
target_link_libraries(deliver PRIVATE flakecast_host)
set_target_properties(deliver PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

add_library(test_plugin_http_probe MODULE http_probe.cpp)
target_link_libraries(test_plugin_http_probe PRIVATE flakecast::sdk_http)
set_target_properties(test_plugin_http_probe PROPERTIES
  PREFIX "" OUTPUT_NAME http_probe LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/test_plugins/http_probe")
