// Runs the stages from the history to the findings. The records must come from `load_history` or a Collector.
#pragma once

#include "analysis/analysis.hpp"
#include "engine/task.hpp"

namespace flakecast::engine {

/// What the verdicts may draw on, besides the history and the rules, and what they keep.
struct VerdictInputs {
  bool marks = true;
  bool plugin_excuses = true;              ///< plugins' clues for any cause but `broken`
  bool keeps_examples = false;             ///< what the fitted model saw of each red
  verdict::VerdictCache* cache = nullptr;  ///< in place of the engine's memory
};

/// History, clues and verdicts.
analysis::Analysis judge(Task& task, TableBuilder records, history::Mode mode, VerdictInputs inputs = {});

/// All that, with hindsight, and then the findings.
/// If `only` names any detectors or `alerts` rules, the findings are those that they made or added a cause to.
/// Throws Error if one of those names is unknown.
analysis::Analysis analyse(Task& task, TableBuilder records, std::span<const std::string> only = {},
                           VerdictInputs inputs = {});

}  // namespace flakecast::engine
