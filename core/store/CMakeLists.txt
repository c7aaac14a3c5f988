flakecast_stage(store flakecast_model PRIVATE nlohmann_json::nlohmann_json OpenSSL::Crypto spdlog::spdlog SQLite::SQLite3)
