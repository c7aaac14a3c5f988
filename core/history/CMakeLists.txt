flakecast_stage(history Boost::headers tsl::robin_map PRIVATE PkgConfig::re2)
