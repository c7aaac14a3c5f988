flakecast_plugin(exec record_formats nlohmann_json::nlohmann_json)
