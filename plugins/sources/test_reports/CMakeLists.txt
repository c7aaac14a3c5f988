# The readers are a library of their own, since the GitHub source finds reports in artifacts.
file(GLOB formats CONFIGURE_DEPENDS formats/*.cpp)
add_library(report_formats STATIC ${formats})
target_include_directories(report_formats PUBLIC .)
target_link_libraries(report_formats
  PUBLIC flakecast::sdk PRIVATE Boost::headers nlohmann_json::nlohmann_json PkgConfig::re2 pugixml::pugixml)

flakecast_plugin(test_reports report_formats)
