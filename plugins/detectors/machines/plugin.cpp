#include "bad_runners.hpp"
#include "runner_outages.hpp"
#include "unreliable_pools.hpp"

FLAKECAST_PLUGINS(flakecast::machines::RunnerOutages, flakecast::machines::BadRunners,
                  flakecast::machines::UnreliablePools)
