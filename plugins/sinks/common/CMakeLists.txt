# These sinks share a message model and templates, so one library exports them all.
flakecast_plugin(sinks flakecast::sdk_http CURL::libcurl nlohmann_json::nlohmann_json OpenSSL::Crypto PkgConfig::re2)
foreach(sink alertmanager email file slack webhook)
  file(GLOB sources CONFIGURE_DEPENDS ../${sink}/*.cpp)
  target_sources(plugin_sinks PRIVATE ${sources})
endforeach()
target_include_directories(plugin_sinks PRIVATE ..)
target_include_directories(plugin_sinks SYSTEM PRIVATE "${MUSTACHE_INCLUDE_DIR}")
