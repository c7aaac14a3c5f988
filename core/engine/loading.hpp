#pragma once

#include <functional>
#include <string>
#include <vector>

#include "config/config.hpp"
#include "engine/intake.hpp"
#include "model/diagnostics.hpp"
#include "model/source_report.hpp"

namespace flakecast {

/// Told what is being done, as a few words, many times a second and from any thread.
using Progress = std::function<void(std::string_view activity)>;

struct LoadRequest {
  std::vector<std::string> inputs;    ///< files, folders, `-` or addresses; if there are none, `sources` are read
  std::vector<PluginConfig> sources;  ///< for inputs, the first of each type only lends its options
  Surroundings surroundings;
  Progress progress;
};

/// What a configured source's state is kept under.
std::string source_scope(const PluginCatalog& plugins, const PluginConfig& source);

/// Runs the source plugins, and hands each batch to `intake`. What cannot be read goes to `diagnostics`.
/// Throws Error only for a mistake in a source's options.
std::vector<SourceReport> load_records(const PluginCatalog& plugins, const LoadRequest& request, Intake& intake,
                                       Diagnostics& diagnostics);

}  // namespace flakecast
