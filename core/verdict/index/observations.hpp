#pragma once

#include "verdict/index/failure_index.hpp"
#include "verdict/index/machine_index.hpp"
#include "verdict/index/revision_index.hpp"
#include "verdict/index/run_index.hpp"

namespace flakecast::verdict::index {

/// What a red says of its machine to the reds around it.
struct RedOutline {
  bool is_weighed = false;  ///< if not, it says nothing
  bool has_sign_of_machine = false;
  bool repeats_last_failure = false;
  Ending ending = kUntimed;
  uint32_t signature = 0;
  Name step = 0;
  double ratio = 1;           ///< P(this failure | a fault of the machine struck the job) / P(this failure | none did)
  double machine_weight = 0;  ///< P(a machine caused it)
};

/// All that one repository's verdicts take from the others. It rests on no verdict, so the repositories can be weighed
/// in any order, or at once.
struct SharedObservations {
  Signatures signatures;
  MachineIndex machines{};
  std::vector<RedOutline> outlines{};  ///< by red; empty if there is only one repository
};

/// One repository's history, and the look-ups that find a red's neighbours without a pass over it. Nothing in it ever
/// changes. The look-ups cover every record: whoever reads them skips what lies beyond the horizon.
struct Observations {
  Observations(const history::RepositoryHistory& own, const SharedObservations& all, const model::Clues& clues,
               const model::Overrides& overrides, const Parameters& parameters)
      : repository(own),
        shared(all),
        history(own.history()),
        series(own, clues, parameters),
        reds(own, series, shared.signatures, clues, overrides, parameters),
        failures(history, series, reds, shared.signatures, parameters),
        revisions(history),
        runs(history, parameters) {}
  Observations(const Observations&) = delete;
  Observations& operator=(const Observations&) = delete;

  const history::RepositoryHistory& repository;
  const SharedObservations& shared;
  const History history;
  const SeriesIndex series;
  const RedIndex reds;
  const FailureIndex failures;
  const RevisionIndex revisions;
  const RunIndex runs;
};

}  // namespace flakecast::verdict::index
