#include "verdict/evidence/clues.hpp"

namespace flakecast::verdict::evidence {

double factor_of(const Parameters& p, const model::GivenClue* clue) {
  if (!clue) return 1;
  return clue->weight < p["clues.certain_from"_p] ? clue->weight : p["clues.certain_factor"_p];
}

double clue_factor(const Parameters& p, const Red& red, Cause cause, TestId test) {
  return red.clues.empty() ? 1 : factor_of(p, heaviest_clue(red, cause, test));
}

bool has_certain_clue(const Context& context, Cause cause) {
  return clue_factor(context, cause) >= context.parameters["clues.certain_from"_p];
}

}  // namespace flakecast::verdict::evidence
