// Gets the records that a task works on, from its sources and its store.
#pragma once

#include "engine/intake.hpp"
#include "engine/task.hpp"
#include "model/source_report.hpp"

namespace flakecast::engine {

/// Reads the inputs, or else the configured sources. Throws Error if nothing at all could be read, unless that
/// happened to the sources of a store, whose failing is followed as an incident.
std::vector<model::SourceReport> read_sources(Task& task, Intake& intake, const fc_table* identity = nullptr);

/// Reads one enabled source of the config.
model::SourceReport read_source(Task& task, const config::PluginConfig& source, Intake& intake);

/// Adds the store's records in the window, and returns that window. Fixes the task's clock. If `repo` names one, the
/// others' records are only those of the last hours, which show how the machines are doing.
model::Window load_window(Task& task, model::Collector& records, std::string_view repo = {});

/// The records together with the store's, as far as they are in the window. Fixes the task's clock, and empties
/// `records`.
TableBuilder with_window(Task& task, model::Collector& records);

enum class Extent { window, whole };

/// Without a store, the inputs or else the configured sources. With one, the inputs and that extent of the store,
/// which is left as it is. Throws Error if nothing at all could be read.
TableBuilder load_history(Task& task, Extent extent = Extent::window);

/// True if `load_history` has anything to read.
bool has_history(const Task& task);

}  // namespace flakecast::engine
