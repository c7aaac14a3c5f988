flakecast_stage(marks flakecast_config flakecast_model PRIVATE yaml-cpp)
