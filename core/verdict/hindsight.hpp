#pragma once

#include "verdict/evidence/context.hpp"

namespace flakecast::verdict {

/// Sees every record.
inline index::Horizon whole_horizon(const History& history) {
  return {history.records().size(), std::numeric_limits<Time>::max(), kNone};
}

/// Weighs a repository's reds on its whole history, in rounds, until the weights settle. Many reds are weighed in
/// pieces, at once. Those do not depend on the number of cores, and so neither does the result.
void weigh_until_settled(const index::Observations& seen, const parameters::Parameters& parameters,
                         evidence::Beliefs& beliefs, evidence::RepositoryRates& rates);

}  // namespace flakecast::verdict
