#pragma once

#include <flakecast/stats.hpp>

#include "analysis/analysis.hpp"

namespace flakecast::advice {

/// A runner or a pool.
struct Machine {
  Name Record::* field = nullptr;
  Name name = 0;

  std::string_view noun() const { return field == &Record::runner ? "runner" : "pool"; }
};

/// All that the history says of one.
struct MachineExplanation {
  std::string headline{};
  stats::Counts own{};           ///< its jobs, and the reds among them whose verdict is `infra`
  stats::Counts peers{};         ///< the same of the other runners or pools, on the same jobs
  std::vector<RecordId> reds{};  ///< oldest first
  std::vector<const model::ReportedFinding*> findings{};
  Time last_job = 0;
};

MachineExplanation explain_machine(const analysis::Analysis& analysis, const Machine& machine);

}  // namespace flakecast::advice
