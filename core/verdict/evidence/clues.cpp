#include "verdict/evidence/clues.hpp"

namespace flakecast::verdict::evidence {

double clue_factor(const Parameters& p, const Red& red, Cause cause, TestId test) {
  const model::GivenClue* clue = red.clues.empty() ? nullptr : heaviest_clue(red, cause, test);
  if (!clue) return 1;
  return clue->weight < p["clues.certain_from"_p] ? clue->weight : p["clues.certain_factor"_p];
}

bool has_certain_clue(const Context& context, Cause cause) {
  return clue_factor(context, cause) >= context.parameters["clues.certain_from"_p];
}

}  // namespace flakecast::verdict::evidence
