// What rules and plugins make of a red.
#pragma once

#include "verdict/evidence/context.hpp"

namespace flakecast::verdict::evidence {

/// The factor by which a clue makes its cause likelier; 1 for null.
double factor_of(const Parameters& p, const model::GivenClue* clue);

/// The factor by which the clues about the whole job, or about `test`, make a cause likelier.
double clue_factor(const Parameters& p, const Red& red, Cause cause, TestId test = kNone);
inline double clue_factor(const Context& context, Cause cause, TestId test = kNone) {
  return clue_factor(context.parameters, context.red, cause, test);
}

/// True if a clue about the whole job is taken as certain.
bool has_certain_clue(const Context& context, Cause cause);

}  // namespace flakecast::verdict::evidence
