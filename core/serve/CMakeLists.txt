flakecast_stage(serve flakecast_engine PRIVATE PkgConfig::httplib spdlog::spdlog)
