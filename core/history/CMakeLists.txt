flakecast_stage(history Boost::headers PRIVATE PkgConfig::re2)
