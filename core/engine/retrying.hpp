// `gate --retry`: runs the flakes among a job's failures again.
#pragma once

#include "advice/gate.hpp"
#include "runners/suite.hpp"

namespace flakecast::engine {

/// Runs each failure that is allowed retries until it passes, and then withdraws the objection to it.
/// `job` has one record. Returns that job with the further tries.
TableBuilder retry_flakes(runners::Suite& suite, std::chrono::seconds timeout, const Table& job,
                          advice::GateResult& result);

}  // namespace flakecast::engine
