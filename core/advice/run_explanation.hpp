// Answers "is it me?" for a run, or for the latest runs of a pull request.
#pragma once

#include "advice/evidence.hpp"

namespace flakecast::advice {

struct RedExplanation {
  const Verdict* verdict;
  const model::ReportedFinding* finding;  ///< may be null
  Evidence evidence;
};

struct RunExplanation {
  enum class Answer { green, running, yours, trunk_broken, unclear, not_yours, stopped };

  std::vector<uint32_t> runs;  ///< of one repository
  Answer answer = Answer::green;
  std::string headline{};
  std::optional<double> p_retry_pass{};  ///< that a re-run of all its reds passes; set if there is a red
  uint32_t jobs = 0;                     ///< each once, however often it was tried
  uint32_t unfinished = 0;
  std::vector<RedExplanation> reds{};   ///< that still stand, the gravest first
  std::vector<RedExplanation> rerun{};  ///< that a later attempt has replaced
};

std::string_view answer_name(RunExplanation::Answer answer);

RunExplanation explain_runs(const analysis::Analysis& analysis, std::vector<uint32_t> runs);

/// How a run stands after its re-runs, without saying why: `red`, `stopped`, `running` or `green`.
std::string_view state_of_run(const History& history, uint32_t run);

/// The record that names a run: its last.
inline const Record& last_record(const History& history, uint32_t run) {
  return history.record(history.records_of(history.runs()[run]).back());
}

/// Of the runs of one pull request, each workflow's latest on the latest commit.
std::vector<uint32_t> latest_runs(const History& history, std::span<const uint32_t> runs);

}  // namespace flakecast::advice
