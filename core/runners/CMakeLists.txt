flakecast_stage(runners PRIVATE flakecast_model Boost::headers nlohmann_json::nlohmann_json PkgConfig::re2)
