file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(flakecast ${sources})
target_link_libraries(flakecast PRIVATE flakecast_engine flakecast_report flakecast_serve CLI11::CLI11 spdlog::spdlog)
target_compile_definitions(flakecast PRIVATE FLAKECAST_VERSION="${PROJECT_VERSION}")
target_compile_options(flakecast PRIVATE -O1) # no time is spent here, and CLI11 is slow to optimise
set_target_properties(flakecast PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

# The shipped rules are copied afresh when one changes, comes or goes. The list is rewritten only if it differs.
file(GLOB rules CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/rules/*.yaml")
file(CONFIGURE OUTPUT rules.list CONTENT "${rules}")
set(shipped "${PROJECT_BINARY_DIR}/share/flakecast/rules")
add_custom_command(OUTPUT rules.stamp
  COMMAND "${CMAKE_COMMAND}" -E rm -rf "${shipped}"
  COMMAND "${CMAKE_COMMAND}" -E copy_directory "${PROJECT_SOURCE_DIR}/rules" "${shipped}"
  COMMAND "${CMAKE_COMMAND}" -E touch rules.stamp
  DEPENDS ${rules} "${CMAKE_CURRENT_BINARY_DIR}/rules.list"
  COMMENT "Copying the shipped rules")
add_custom_target(shipped_rules DEPENDS rules.stamp)
add_dependencies(flakecast shipped_rules)

# What `init` writes.
foreach(example flakecast.yaml github/flakecast.yaml github/workflow.yml)
  configure_file("${PROJECT_SOURCE_DIR}/config/${example}" "${PROJECT_BINARY_DIR}/share/flakecast/config/${example}" COPYONLY)
endforeach()
