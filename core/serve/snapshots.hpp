// Gives the dashboard all that it shows, so that it needs neither the engine nor the store.
#pragma once

#include "dashboard/snapshot.hpp"
#include "engine/task.hpp"

namespace flakecast::serve {

/// `analysis` must come from `analyse` on this task. With a store, its findings must carry their incidents' ids.
/// The task's engine must outlive the result. If `diagnostics` is set, it shows those and not the task's.
std::shared_ptr<const dashboard::Snapshot> make_snapshot(engine::Task& task, analysis::Analysis analysis,
                                                         std::vector<model::Incident> incidents,
                                                         const model::Diagnostics* diagnostics = nullptr);

/// Analyses what the task loads. Changes nothing in the store.
std::shared_ptr<const dashboard::Snapshot> take_snapshot(engine::Task& task,
                                                         const model::Diagnostics* diagnostics = nullptr);

}  // namespace flakecast::serve
