flakecast_plugin(events_repo nlohmann_json::nlohmann_json PkgConfig::re2)
