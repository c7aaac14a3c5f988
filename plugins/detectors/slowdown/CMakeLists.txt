flakecast_plugin(slowdown)
