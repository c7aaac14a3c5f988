flakecast_plugin(github_api flakecast::sdk_http report_formats Boost::headers LibArchive::LibArchive
  nlohmann_json::nlohmann_json PkgConfig::re2 Threads::Threads yaml-cpp ${CMAKE_DL_LIBS})
target_compile_definitions(plugin_github_api PRIVATE BOOST_DLL_USE_STD_FS)
target_compile_options(plugin_github_api PRIVATE -O1) # it waits for the network
