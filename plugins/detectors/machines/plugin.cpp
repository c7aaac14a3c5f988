#include "bad_runners.hpp"
#include "runner_outages.hpp"

FLAKECAST_PLUGINS(flakecast::machines::RunnerOutages, flakecast::machines::BadRunners)
