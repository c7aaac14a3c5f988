#pragma once

#include "verdict/inquiry.hpp"

namespace flakecast {

/// The second step to a verdict: lets the stories compete for a red that its structure does not settle, going by
/// what is believed of its neighbours now. Sets its weights, and what those neighbours will ask of it in turn.
void weigh(Case& red, const Casebook& casebook, const Experience& experience, Horizon horizon);

}  // namespace flakecast
