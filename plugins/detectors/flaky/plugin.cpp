#include "flaky_jobs.hpp"
#include "flaky_tests.hpp"

FLAKECAST_PLUGINS(flakecast::flaky::FlakyTests, flakecast::flaky::FlakyJobs)
