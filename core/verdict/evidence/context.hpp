#pragma once

#include "verdict/evidence/past_outcomes.hpp"
#include "verdict/evidence/repository_rates.hpp"
#include "verdict/index/observations.hpp"

namespace flakecast::verdict::evidence {

using index::Horizon;
using index::Occurrence;

/// All that may be consulted about one red.
struct Context {
  const Parameters& parameters;
  const index::Observations& seen;
  const BeliefReader& beliefs;
  const RepositoryRates& rates;
  Horizon horizon;
  const Red& red;
  const OutcomeTallies* past_outcomes = nullptr;  ///< as they stood when the red finished; set for the kinds alone

  const History& history() const { return seen.history; }
  const Record& record() const { return history().record(red.record); }
  const Links& links() const { return history().links(red.record); }
  const Revision& revision() const { return history().revision_of(red.record); }
  const RedBelief& belief() const { return beliefs.of(red); }

  /// The same about another red.
  Context about(const Red& other) const { return {parameters, seen, beliefs, rates, horizon, other}; }
  /// Null unless the record is red and within the horizon.
  const Red* visible_red(RecordId id) const { return horizon.includes(id) ? seen.reds.find(id) : nullptr; }
  /// Where the red ran: for a test its job, in whichever shard; for a job its series.
  uint32_t site_of(const Failure& failure) const { return index::site_of(history(), red.record, failure.test); }
  /// The times nearest to the red that the same test or job failed, at most `each_side` before and after it.
  std::span<const Occurrence> occurrences(const Failure& failure, size_t each_side) const {
    return seen.failures.around(failure, red.record, each_side, horizon);
  }
  /// How many tests the job could have failed in. A report that lists few may list only those that failed.
  double tests_in_job() const {
    return std::max<double>(seen.failures.known_tests(red), parameters["groups.fewest_tests"_p]);
  }
};

}  // namespace flakecast::verdict::evidence
