# The SDK is compiled into each plugin. It is several objects, so that a plugin links only the parts it calls.
file(GLOB basics CONFIGURE_DEPENDS src/*.cpp)
file(GLOB reading CONFIGURE_DEPENDS src/reading/*.cpp)
file(GLOB stats CONFIGURE_DEPENDS src/stats/*.cpp)
file(GLOB queries CONFIGURE_DEPENDS src/queries/*.cpp)
file(GLOB masking CONFIGURE_DEPENDS src/masking/*.cpp)
file(GLOB conditions CONFIGURE_DEPENDS src/conditions/*.cpp)
add_library(flakecast_sdk STATIC ${basics} ${conditions} ${masking} ${queries} ${reading} ${stats})
add_library(flakecast::sdk ALIAS flakecast_sdk)
set_target_properties(flakecast_sdk PROPERTIES UNITY_BUILD_MODE GROUP)
foreach(group basics conditions masking queries reading stats)
  set_source_files_properties(${${group}} PROPERTIES UNITY_GROUP ${group})
endforeach()

target_include_directories(flakecast_sdk PUBLIC include)
target_compile_options(flakecast_sdk PRIVATE -ffunction-sections)
target_link_libraries(flakecast_sdk
  PUBLIC fmt::fmt
  PRIVATE Boost::headers date::date Eigen3::Eigen nlohmann_json::nlohmann_json PkgConfig::re2 tsl::robin_map utf8cpp)

# Apart from the rest, so that only the plugins that speak HTTP link libcurl.
add_library(flakecast_sdk_http STATIC src/http/http.cpp)
add_library(flakecast::sdk_http ALIAS flakecast_sdk_http)
target_link_libraries(flakecast_sdk_http PUBLIC flakecast::sdk PRIVATE CURL::libcurl PkgConfig::re2)

# Apart from the rest, so that only the plugins that read logs link yaml-cpp.
file(GLOB logs CONFIGURE_DEPENDS src/logs/*.cpp)
add_library(flakecast_sdk_logs STATIC ${logs})
add_library(flakecast::sdk_logs ALIAS flakecast_sdk_logs)
target_link_libraries(flakecast_sdk_logs PUBLIC flakecast::sdk PRIVATE Boost::headers PkgConfig::re2 yaml-cpp)

add_library(flakecast_testing STATIC src/testing/testing.cpp)
target_compile_options(flakecast_testing PRIVATE -O0) # it spends its time waiting for the program
target_link_libraries(flakecast_testing PUBLIC flakecast::sdk PRIVATE nlohmann_json::nlohmann_json)

set(libraries flakecast_sdk flakecast_sdk_http flakecast_sdk_logs flakecast_testing)
set_target_properties(${libraries} PROPERTIES ARCHIVE_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/flakecast")
install(TARGETS ${libraries} DESTINATION lib/flakecast)
install(DIRECTORY include/ DESTINATION include)
