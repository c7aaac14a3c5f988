#pragma once

#include "verdict/verdicts.hpp"

namespace flakecast::verdict {

/// Weighs one repository's reds and fills their places in `verdicts`. Returns what they point into.
Verdicts::Memory weigh_repository(const index::Observations& seen, const learning::ShippedModels& shipped,
                                  const VerdictRequest& request, Verdicts& verdicts);

}  // namespace flakecast::verdict
