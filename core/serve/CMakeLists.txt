flakecast_stage(serve flakecast_commands flakecast_dashboard flakecast_engine flakecast::sdk_http
  PRIVATE flakecast_report OpenSSL::Crypto OpenSSL::SSL PkgConfig::httplib PkgConfig::prometheus spdlog::spdlog)
