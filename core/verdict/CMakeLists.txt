flakecast_stage(verdict flakecast_history flakecast_model PRIVATE PkgConfig::re2)
