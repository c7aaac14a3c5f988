flakecast_stage(model PRIVATE PkgConfig::re2)
