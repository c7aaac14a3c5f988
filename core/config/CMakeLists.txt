flakecast_stage(config PRIVATE flakecast_model PkgConfig::re2 nlohmann_json::nlohmann_json yaml-cpp)
