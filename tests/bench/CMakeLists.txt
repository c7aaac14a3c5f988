add_executable(parse_only EXCLUDE_FROM_ALL parse_only.cpp)
target_link_libraries(parse_only PRIVATE simdjson::simdjson)
set_target_properties(parse_only PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
