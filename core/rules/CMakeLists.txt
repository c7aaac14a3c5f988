flakecast_stage(rules flakecast_config flakecast_model PRIVATE PkgConfig::re2)
