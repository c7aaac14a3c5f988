// Puts what people have ruled in place of what was weighed, so that every other red learns from it too.
#pragma once

#include "verdict/case.hpp"

namespace flakecast {

/// After the run's structure has been read.
void overrule_settlement(Case& red);
/// After the stories have been weighed.
void overrule_weights(Case& red, Place place);

}  // namespace flakecast
