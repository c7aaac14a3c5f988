flakecast_stage(inputs PRIVATE LibArchive::LibArchive PkgConfig::re2 ZLIB::ZLIB)
