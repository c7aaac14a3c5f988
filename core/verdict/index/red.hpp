// What was observed of one red. It never changes; what is believed of it is in evidence/beliefs.hpp.
#pragma once

#include <flakecast/queries.hpp>
#include <span>
#include <vector>

#include "model/clues.hpp"
#include "model/overrides.hpp"
#include "parameters/parameters.hpp"

namespace flakecast::verdict::index {

using parameters::Parameters;
using namespace parameters::literals;

/// What may be looked at: the records before `end`, the last of which finished at `now`.
struct Horizon {
  RecordId end;
  Time now;
  RecordId end_in_whole = 0;  ///< the same moment, among the records of all repositories

  bool includes(RecordId id) const { return id < end; }
};

/// How far a failed job got, against the time that it usually takes.
enum Ending : uint8_t { kUntimed, kAtOnce, kEarly, kOnTime, kLate, kInTests };

/// One failing test of a red, or the job itself if it names none.
struct Failure {
  uint32_t number = 0;  ///< among the failures of its repository
  RecordId record = 0;
  TestId test = kNone;
  uint32_t signature = 0;
  Name message = 0;
  uint32_t tries = 1;  ///< that failed inside the job
};

struct Red {
  uint32_t number = 0;           ///< among the reds of its repository
  uint32_t number_in_whole = 0;  ///< among those of all repositories
  RecordId record = 0;
  std::span<const model::GivenClue> clues;
  std::span<const model::Override> overrides;
  std::span<const Failure> failures;  ///< ascending by test
  uint32_t signature = 0;             ///< the job's own, or else the one that most of its tests have
  Name step = 0;
  Ending ending = kUntimed;
  double share_of_usual_time = 0;     ///< its duration over that of the job's passes; 0 if either is unknown
  bool lists_only_failures = false;   ///< its job lists no tests when it is green
  bool repeats_last_failure = false;  ///< the job's last run failed too, and in one of the same tests if it names any
  bool alternates = false;            ///< its job has lately failed and passed by turns, which broken code does not do
  bool no_runner = false;
  RecordId lately_from = 0, lately_until = 0;  ///< the records within `chance.lately` of it, on either side
};

/// The heaviest clue for a cause that is about `subject`: one test, or with kNone the whole job. Null if there is none.
const model::GivenClue* heaviest_clue_about(const Red& red, Cause cause, TestId subject);

/// The heavier of that about the whole job and that about `test`.
const model::GivenClue* heaviest_clue(const Red& red, Cause cause, TestId test = kNone);

/// The heaviest clue about the whole job, if its cause is one that is not weighed, such as `superseded`; else null.
const model::GivenClue* deciding_clue(const Red& red);

}  // namespace flakecast::verdict::index
