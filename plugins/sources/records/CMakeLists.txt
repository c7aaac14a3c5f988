flakecast_plugin(records simdjson::simdjson Threads::Threads)
