flakecast_plugin(flaky)
