flakecast_plugin(events_repo flakecast::sdk_http nlohmann_json::nlohmann_json PkgConfig::re2)
