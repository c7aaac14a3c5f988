// Runs the stages for the commands that advise, and store nothing.
#pragma once

#include "advice/audit.hpp"
#include "advice/gate.hpp"
#include "advice/lookup.hpp"
#include "engine/analysing.hpp"

namespace flakecast::engine {

/// Loads and scans, and changes nothing. With a store, the findings get the ids of their incidents.
analysis::Analysis analyse_read_only(Task& task, VerdictInputs inputs = {});

std::optional<model::Incident> stored_incident(Task& task, std::string_view id);

/// The stored incident with just this id, if no finding has that id now.
std::optional<model::Incident> incident_without_finding(Task& task, const analysis::Analysis& analysis,
                                                        const advice::Reference& reference);

/// The inputs, as the reports of the job that `identity` names: a table of one record. Nothing is stored.
/// Throws Error if one cannot be read, or holds other records.
TableBuilder read_job(Task& task, const fc_table& identity);

/// Judges the job blind against its repository's records in the store's window.
advice::GateResult gate_job(Task& task, const Table& reported, advice::Retries retries);

/// `hindsight` must come from this engine.
advice::Audit audit_history(Task& task, const analysis::Analysis& hindsight);

}  // namespace flakecast::engine
