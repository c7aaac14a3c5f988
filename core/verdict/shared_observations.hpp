#pragma once

#include "verdict/verdicts.hpp"

namespace flakecast::verdict {

/// `repositories` holds the records of each.
index::SharedObservations observe_shared(const History& whole, std::span<const std::vector<RecordId>> repositories,
                                         const VerdictRequest& request);

}  // namespace flakecast::verdict
