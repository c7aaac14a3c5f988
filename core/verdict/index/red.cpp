#include "verdict/index/red.hpp"

namespace flakecast::verdict::index {

const model::GivenClue* heaviest_clue(const Red& red, Cause cause, TestId test) {
  const model::GivenClue* heaviest = nullptr;
  const auto look_among = [&](std::span<const model::GivenClue> clues) {
    for (const model::GivenClue& clue : clues) {
      if (clue.cause == cause && (!heaviest || clue.weight > heaviest->weight)) heaviest = &clue;
    }
  };
  look_among(model::clues_about(red.clues, kNone));
  if (test != kNone) look_among(model::clues_about(red.clues, test));
  return heaviest;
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
