#pragma once

#include "verdict/evidence/context.hpp"

namespace flakecast::verdict {

/// Lets the stories compete for the context's red, unless it has a direct verdict, and puts the result in `beliefs` and
/// `rates`, which the context reads. Returns how far its weights moved: the sum of their changes.
double weigh(const evidence::Context& context, evidence::Beliefs& beliefs, evidence::RepositoryRates& rates);

/// True if one story explains the red so well that only direct evidence is a reason to weigh it again.
bool is_clear(const evidence::RedBelief& belief, const parameters::Parameters& parameters);

}  // namespace flakecast::verdict
