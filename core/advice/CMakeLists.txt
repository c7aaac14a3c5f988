flakecast_stage(advice flakecast_marks flakecast_verdict PRIVATE PkgConfig::re2)
