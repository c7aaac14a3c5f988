#pragma once

#include "verdict/verdicts.hpp"

namespace flakecast::verdict {

/// For each repository, a hash of all that its verdicts rest on: the parameters, its records with their clues and
/// marks, and the jobs of other repositories that ran on its machines around its reds. No number that the table gives
/// out is in it.
std::vector<uint64_t> fingerprints_of(const History& whole, std::span<const std::vector<RecordId>> repositories,
                                      const index::SharedObservations& shared, const VerdictRequest& request);

}  // namespace flakecast::verdict
