flakecast_stage(report flakecast_host PRIVATE nlohmann_json::nlohmann_json)
