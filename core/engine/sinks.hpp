#pragma once

#include "dispatch/sink.hpp"
#include "engine/engine.hpp"

namespace flakecast {

/// A rehearsal leaves the options unread, and so needs no secrets.
enum class SinkOptions { resolved, unread };

ConfiguredSink configure_sink(Engine& engine, const std::string& name, SinkOptions options);

/// The enabled sinks. One whose plugin is missing is a problem. Throws Error for a mistake in the options.
std::vector<ConfiguredSink> configure_sinks(Engine& engine, SinkOptions options);

/// Sends a sample to the named sinks, or to all, and returns those that took it. The others are problems.
/// Throws Error if a name is unknown, or there is no sink.
std::vector<std::string> test_sinks(Engine& engine, const std::vector<std::string>& names);

}  // namespace flakecast
