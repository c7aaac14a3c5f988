flakecast_plugin(github_sinks github_client PkgConfig::re2)
target_compile_options(plugin_github_sinks PRIVATE -O1) # it waits for the network
