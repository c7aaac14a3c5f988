flakecast_stage(store flakecast_model
  PRIVATE Boost::headers nlohmann_json::nlohmann_json OpenSSL::Crypto PkgConfig::pq spdlog::spdlog SQLite::SQLite3)
