flakecast_plugin(machines)
