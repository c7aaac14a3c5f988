#include "verdict/case.hpp"

namespace flakecast {

const GivenClue* heaviest_clue(const Case& red, Cause cause, TestId test) {
  const GivenClue* heaviest = nullptr;
  for (const GivenClue& clue : red.clues) {
    const bool applies = clue.cause == cause && (clue.test == kNone || clue.test == test);
    if (applies && (!heaviest || clue.weight > heaviest->weight)) heaviest = &clue;
  }
  return heaviest;
}

double clue_factor(const Case& red, Cause cause, TestId test) {
  const GivenClue* clue = heaviest_clue(red, cause, test);
  if (!clue) return 1;
  return clue->weight < kCertainWeight ? clue->weight : 1e9;
}

}  // namespace flakecast
