#pragma once

#include "verdict/index/failure_index.hpp"
#include "verdict/index/machine_index.hpp"
#include "verdict/index/revision_index.hpp"
#include "verdict/index/run_index.hpp"

namespace flakecast::verdict::index {

/// The history, and the look-ups that find a red's neighbours without a pass over it. Nothing in it ever changes.
/// The look-ups cover every record: whoever reads them skips what lies beyond the horizon.
struct Observations {
  Observations(const History& related, const model::Clues& clues, const model::Overrides& overrides,
               const IsGeneric& is_generic, const Parameters& parameters)
      : history(related),
        signatures(history, is_generic),
        series(history, clues, parameters),
        reds(history, series, signatures, clues, overrides, parameters),
        failures(history, series, reds, signatures, parameters),
        revisions(history),
        runs(history, parameters),
        machines(history, reds) {}
  Observations(const Observations&) = delete;
  Observations& operator=(const Observations&) = delete;

  const History history;
  const Signatures signatures;
  const SeriesIndex series;
  const RedIndex reds;
  const FailureIndex failures;
  const RevisionIndex revisions;
  const RunIndex runs;
  const MachineIndex machines;
};

}  // namespace flakecast::verdict::index
