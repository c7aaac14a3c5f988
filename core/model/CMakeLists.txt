flakecast_stage(model)
