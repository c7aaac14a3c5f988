// Runs the stages for the commands that advise, and store nothing.
#pragma once

#include "advice/audit.hpp"
#include "advice/gate.hpp"
#include "engine/engine.hpp"

namespace flakecast {

/// Loads and scans, and changes nothing. With a store, the findings get the ids of their incidents.
Analysis look_at_history(Engine& engine);

/// The inputs, as the reports of the job that `identity` names: a table of one record. Nothing is stored.
/// Throws Error if one cannot be read, or holds other records.
TableBuilder read_job(Engine& engine, const fc_table& identity);

/// Judges the job blind against the store's window.
GateResult gate_job(Engine& engine, const Table& job);

/// `hindsight` must come from this engine.
Audit audit_history(Engine& engine, const Analysis& hindsight);

}  // namespace flakecast
