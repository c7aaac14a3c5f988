// Follows the quarantine from scan to scan. Its news travels with the incident of each test's flakiness.
#pragma once

#include "advice/quarantine.hpp"
#include "dispatch/planning.hpp"
#include "engine/task.hpp"

namespace flakecast::engine {

/// The quarantine with the dates that the store holds, and with its owners. Changes nothing.
advice::Quarantine quarantine_of(Task& task, const analysis::Analysis& analysis, const config::QuarantinePolicy& policy,
                                 const std::string& repo = {});

/// By the key of each finding that has a test in quarantine, or one that has just left.
using QuarantineNews = std::map<std::string, dispatch::QuarantineChange>;

/// Puts what the next scan must know among the analysis's states. If the config asks for alerts, it also tells of each
/// entry in its finding, keeps that open, and adds a finding for a test that has none.
QuarantineNews follow_quarantine(Task& task, analysis::Analysis& analysis);

}  // namespace flakecast::engine
