#pragma once

#include "dispatch/sink.hpp"
#include "engine/engine.hpp"

namespace flakecast {

/// Tells the sinks that take the `run` topic of the runs that have lately ended. Failures go to the diagnostics.
/// Call it under the lock on scans. The sinks' options need not have been resolved.
void tell_of_runs(Engine& engine, const Analysis& analysis, std::span<const ConfiguredSink> sinks);

}  // namespace flakecast
