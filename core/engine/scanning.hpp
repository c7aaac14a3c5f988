// A scan with a store: ingest, analyse the window, move the incidents on, and queue what is due.
// Every call throws Error if there is no store or it fails.
#pragma once

#include "dispatch/delivery.hpp"
#include "engine/task.hpp"
#include "model/alert.hpp"

namespace flakecast::engine {

struct ScanOutcome {
  analysis::Analysis analysis;  ///< its findings carry their incidents' ids
  std::vector<model::Incident> incidents{};
  std::vector<model::Alert> alerts{};  ///< that this scan queued, or would have
  dispatch::ScanNews news{};
  bool sources_failed = false;
};

/// Waits for any other scan to end, and leaves its alerts in the outbox.
ScanOutcome scan_and_queue(Task& task);

/// The same, and then sends what is waiting. Another scan may start meanwhile.
ScanOutcome scan_and_send(Task& task);

/// Changes and sends nothing.
ScanOutcome scan_as_dry_run(Task& task);

/// Analyses what is stored, and reads no source. Nothing while a scan is running.
std::optional<ScanOutcome> analyse_between_scans(Task& task);

/// Does all but the fetching for the workers' round, and ends it. Nothing if another worker does.
std::optional<ScanOutcome> finish_round(Task& task);

/// Weighs repositories for the worker that does. Returns how many.
size_t help_finish_round(Task& task);

}  // namespace flakecast::engine
