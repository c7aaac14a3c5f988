flakecast_plugin(actions_pages nlohmann_json::nlohmann_json PkgConfig::gumbo PkgConfig::re2)
