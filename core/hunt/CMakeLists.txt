flakecast_stage(hunt flakecast_runners PRIVATE flakecast_model Boost::headers)
