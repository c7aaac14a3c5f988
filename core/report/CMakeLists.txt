flakecast_stage(report flakecast_advice flakecast_host flakecast_hunt flakecast_rules nlohmann_json::nlohmann_json
  PRIVATE flakecast::sdk_http Boost::headers PkgConfig::re2)
