// The documents of the API, which docs/dashboard.md describes. One about a thing that the history lacks is null.
#pragma once

#include "dashboard/filter.hpp"
#include "dashboard/snapshot.hpp"
#include "report/json_parts.hpp"

namespace flakecast::dashboard {

/// How many of an incident's records its document has, unless all are asked for.
inline constexpr size_t kEvidenceAtFirst = 50;

report::Json summary_view(const Snapshot& snapshot);
report::Json overview_view(const Snapshot& snapshot, const Filter& filter);
report::Json incidents_view(const Snapshot& snapshot, const Filter& filter);
report::Json incident_view(const Snapshot& snapshot, std::string_view id, bool all_evidence);
report::Json flaky_view(const Snapshot& snapshot, const Filter& filter);
/// Both show one repository. An empty `repo` takes the records that name none, or else the one with most failures.
report::Json test_view(const Snapshot& snapshot, std::string_view repo, std::string_view name);
report::Json job_view(const Snapshot& snapshot, std::string_view repo, std::string_view name);
report::Json runners_view(const Snapshot& snapshot, const Filter& filter);
report::Json releases_view(const Snapshot& snapshot, const Filter& filter);
report::Json runs_view(const Snapshot& snapshot, const Filter& filter);
report::Json owners_view(const Snapshot& snapshot, const Filter& filter);
report::Json audit_view(const Snapshot& snapshot, const Filter& filter);
report::Json search_view(const Snapshot& snapshot, const Filter& filter, std::string_view words);
/// `field` is that of the runner or of the pool.
report::Json machine_view(const Snapshot& snapshot, Name Record::* field, std::string_view name);
/// An empty `repo` takes the first that has the run, and the records that name none come first.
report::Json run_view(const Snapshot& snapshot, std::string_view repo, std::string_view id);

/// A finding without its evidence, and with its owners and what the store knows of it.
report::Json brief_json(const Snapshot& snapshot, const model::ReportedFinding& finding);
/// The same of every finding, and of the incidents whose findings are gone. Open before resolved, then the gravest.
std::vector<report::Json> all_briefs(const Snapshot& snapshot, const Filter& filter);

/// The records with their verdicts: all of them, or the latest.
report::Json evidence_json(const History& history, std::span<const RecordId> records, bool all);

/// A run in a list: its facts, its state, its verdicts, and any newer run of its change.
report::Json run_row_json(const Snapshot& snapshot, uint32_t run);
bool has_red_in(const History& history, const Filter& filter, uint32_t run);

/// Sets `marks`, if any that is meant holds in the repository.
void put_marks(report::Json& object, const Snapshot& snapshot, std::string_view repo,
               const std::function<bool(const marks::Mark&)>& is_meant);

}  // namespace flakecast::dashboard
