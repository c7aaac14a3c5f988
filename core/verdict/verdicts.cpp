#include "verdict/verdicts.hpp"

#include <algorithm>

namespace flakecast {

Verdicts reach_verdicts(const History& history, const Clues& clues, const IsGeneric& /*is_generic*/,
                        Vantage /*vantage*/) {
  Verdicts verdicts;
  for (RecordId id = 0; id < history.records().size(); ++id) {
    if (!is_red(history.record(id))) continue;
    Verdict& verdict = verdicts.jobs.emplace_back();
    verdict.record = id;
    if (!clues.contains(id)) continue;
    const GivenClue& clue = *std::ranges::max_element(clues.at(id), {}, &Clue::weight);
    verdict.cause = clue.cause;
    verdict.confidence = clue.weight / (clue.weight + 1);
    verdict.reason = verdicts.keep(clue.reason);
    verdict.clue = verdicts.keep(clue.source);
  }
  return verdicts;
}

}  // namespace flakecast
