#include "verdict/index/red.hpp"

namespace flakecast::verdict::index {

const model::GivenClue* heaviest_clue_about(const Red& red, Cause cause, TestId subject) {
  const model::GivenClue* heaviest = nullptr;
  for (const model::GivenClue& clue : model::clues_about(red.clues, subject)) {
    if (clue.cause == cause && (!heaviest || clue.weight > heaviest->weight)) heaviest = &clue;
  }
  return heaviest;
}

const model::GivenClue* heaviest_clue(const Red& red, Cause cause, TestId test) {
  if (red.clues.empty()) return nullptr;
  const model::GivenClue* of_job = heaviest_clue_about(red, cause, kNone);
  const model::GivenClue* of_test = test == kNone ? nullptr : heaviest_clue_about(red, cause, test);
  return of_test && (!of_job || of_test->weight >= of_job->weight) ? of_test : of_job;
}

const model::GivenClue* deciding_clue(const Red& red) {
  const model::GivenClue* heaviest = nullptr;
  for (const model::GivenClue& clue : model::clues_about(red.clues, kNone)) {
    if (!heaviest || clue.weight > heaviest->weight) heaviest = &clue;
  }
  if (!heaviest || heaviest->weight <= 1) return nullptr;
  const Cause named = heaviest->cause;
  // Failing tests matter more than an upload that failed after them.
  const bool decides = named == cause::superseded || named == cause::collateral || named == cause::cancelled ||
                       (named == cause::upload && red.ending != kInTests);
  return decides ? heaviest : nullptr;
}

}  // namespace flakecast::verdict::index
