flakecast_plugin(breakage)
