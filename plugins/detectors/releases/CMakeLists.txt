flakecast_plugin(releases)
