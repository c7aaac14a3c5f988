flakecast_stage(model tsl::robin_map PRIVATE Boost::headers OpenSSL::Crypto PkgConfig::re2)
