flakecast_stage(config PRIVATE nlohmann_json::nlohmann_json yaml-cpp)
