// Answers "is it me?" for a run, or for the latest runs of a pull request.
#pragma once

#include "advice/evidence.hpp"

namespace flakecast {

struct RedStory {
  const Verdict* verdict;
  const ReportedFinding* finding;  ///< may be null
  Evidence evidence;
};

struct RunStory {
  enum class Answer { green, running, yours, trunk_broken, unclear, not_yours, stopped };

  std::vector<uint32_t> runs;  ///< of one repository
  Answer answer = Answer::green;
  std::string headline{};
  std::optional<double> p_retry_pass{};  ///< that a re-run of all its reds passes; set if there is a red
  uint32_t jobs = 0;                     ///< each once, however often it was tried
  uint32_t unfinished = 0;
  std::vector<RedStory> reds{};    ///< that still stand, the gravest first
  std::vector<RedStory> mended{};  ///< that a later attempt has replaced
};

std::string_view to_string(RunStory::Answer answer);

RunStory tell_runs(const Judged& judged, std::vector<uint32_t> runs);

/// The record that names a run: its last.
inline const Record& last_record(const History& history, uint32_t run) {
  return history.record(history.records_of(history.runs()[run]).back());
}

/// Of the runs of one pull request, each workflow's latest on the latest commit.
std::vector<uint32_t> latest_runs(const History& history, std::span<const uint32_t> runs);

}  // namespace flakecast
