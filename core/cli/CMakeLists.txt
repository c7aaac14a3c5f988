file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(flakecast ${sources})
target_link_libraries(flakecast PRIVATE flakecast_dashboard flakecast_engine flakecast_mcp flakecast_report flakecast_serve Boost::headers CLI11::CLI11 spdlog::spdlog)
flakecast_publish_headers(flakecast cli)
target_compile_definitions(flakecast PRIVATE FLAKECAST_VERSION="${PROJECT_VERSION}")
target_compile_options(flakecast PRIVATE -O1) # no time is spent here, and CLI11 is slow to optimise
set_target_properties(flakecast PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

install(TARGETS flakecast DESTINATION bin)

foreach(folder config model rules schemas templates web)
  flakecast_share(${folder})
  add_dependencies(flakecast shared_${folder})
endforeach()
