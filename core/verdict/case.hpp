// What is known and believed of one red while the verdicts are being reached.
#pragma once

#include <array>
#include <flakecast/history.hpp>
#include <string>
#include <vector>

#include "model/clues.hpp"

namespace flakecast {

/// The three families of stories, as far as the look of a failure tells them apart.
enum Origin : uint8_t { kCode, kChance, kMachine, kOrigins };
using ByOrigin = std::array<double, kOrigins>;

/// What may be at fault when the machine is.
enum Scope : uint8_t { kPool, kRunner, kRunnerAtJob, kScopes };

/// How far a failed job got, against the time that it usually takes.
enum Ending : uint8_t { kUntimed, kAtOnce, kEarly, kOnTime, kLate, kInTests, kEndings };

/// The counts behind a reason.
struct Facts {
  uint32_t runs = 0;            ///< of this test or job, around this one
  double flakes = 0;            ///< how many of them failed by chance, on other changes
  bool on_and_off = false;      ///< it keeps failing and passing on the trunk
  bool new_signature = false;   ///< its flakes have a known text, and this is not it
  uint32_t retries_passed = 0;  ///< on the same revision and platform
  uint32_t retries_failed = 0;
  uint32_t platforms_passed = 0;  ///< on the same revision
  uint32_t platforms_failed = 0;
  uint32_t other_jobs_failed = 0;   ///< on the same revision, and for the same fault by the look of it
  uint32_t own_commits_failed = 0;  ///< next to this one in the same change
  uint32_t others_failed = 0;       ///< unrelated revisions of about the same time
  uint32_t trunk_failed = 0;        ///< those of them that are on the trunk
};

/// One failing test of a red, or the job itself if it names none.
struct Symptom {
  TestId test = kNone;
  uint32_t subject = 0;
  uint32_t signature = 0;
  uint32_t tries = 1;

  Weights weights{};
  Facts facts{};
  double flake_rate = 0;

  // What a neighbour needs to know, each as the probability of this failure by that story, leaving out its look.
  double alibi = 1;         ///< by chance or by the machine
  double change_prior = 0;  ///< by its own change, before any evidence
  double trunk_odds = 0;    ///< by the trunk, going by other revisions alone
  double rarity = 1;        ///< the probability that an unrelated fault in the code would look just like this
};

/// Tests of one red that are weighed as one.
struct Lesson {
  uint32_t signature;
  uint8_t shape;  ///< kNoShape for a job that names no tests
  ByOrigin weights;
};

struct MachineFacts {
  uint32_t failed = 0;  ///< other jobs in the scope, around this one
  uint32_t ran = 0;
};

struct Case {
  RecordId record = 0;
  std::vector<GivenClue> clues;
  std::vector<Symptom> symptoms;  ///< ascending by test
  uint32_t signature = 0;         ///< the job's own, or else the one that most of its tests have
  Ending ending = kUntimed;
  uint32_t known_tests = 0;          ///< in its series so far
  bool lists_only_failures = false;  ///< its job lists no tests when it is green
  bool repeats_last_failure =
      false;                    ///< the last run of its job failed too, and in one of the same tests if it names any
  bool comes_and_goes = false;  ///< its job has lately failed and passed by turns, which broken code does not do
  bool no_runner = false;

  /// Set if a clue or the run's structure settles it. Otherwise the stories are weighed.
  struct Settlement {
    Cause cause = cause::unknown;
    double confidence = 0;
    std::string reason{};
  };
  std::optional<Settlement> settlement;

  bool weighed = false;
  Weights weights{};
  /// The weights of the code's two stories if the other jobs of its revision are left out, for those jobs to lean on.
  double own_change = 0;
  double own_trunk = 0;
  std::vector<Lesson> lessons;
  /// For each scope: how many times likelier this failure is if that scope struck the job than if it did not.
  std::array<double, kScopes> strike{};
  std::array<MachineFacts, kScopes> machine_facts{};
};

inline double machine_weight(const Weights& weights) { return weights.blip + weights.runner + weights.pool; }
inline double code_weight(const Weights& weights) { return weights.change + weights.trunk; }

inline bool is_about_a_failure(const Clue& clue) {
  return clue.cause == cause::broken || clue.cause == cause::inherited || clue.cause == cause::flaky ||
         clue.cause == cause::infra;
}

/// The heaviest clue for a cause, among those about the whole job or about `test`; null if there is none.
const GivenClue* heaviest_clue(const Case& red, Cause cause, TestId test = kNone);

/// A clue of this weight is taken as certain.
inline constexpr double kCertainWeight = 1000;

/// The factor by which the clues make a cause likelier.
double clue_factor(const Case& red, Cause cause, TestId test = kNone);

}  // namespace flakecast
