// What is known and believed of one red while the verdicts are being reached.
#pragma once

#include <array>
#include <flakecast/history.hpp>
#include <string>
#include <vector>

#include "model/clues.hpp"
#include "model/rulings.hpp"
#include "verdict/grounds.hpp"

namespace flakecast {

/// The three families of stories, as far as the look of a failure tells them apart.
enum Origin : uint8_t { kCode, kChance, kMachine, kOrigins };
using ByOrigin = std::array<double, kOrigins>;

/// How far a failed job got, against the time that it usually takes.
enum Ending : uint8_t { kUntimed, kAtOnce, kEarly, kOnTime, kLate, kInTests, kEndings };

/// One failing test of a red, or the job itself if it names none.
struct Symptom {
  TestId test = kNone;
  uint32_t subject = 0;
  uint32_t signature = 0;
  uint32_t tries = 1;

  Weights weights{};
  Facts facts{};
  double flake_rate = 0;
  const Ruling* ruling = nullptr;  ///< among those of its case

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

struct Case {
  RecordId record = 0;
  std::vector<GivenClue> clues;
  std::vector<Ruling> rulings;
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
    bool ruled = false;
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

inline bool is_about_a_failure(const Clue& clue) { return is_cause_of_failure(clue.cause); }

/// The heaviest clue for a cause, among those about the whole job or about `test`; null if there is none.
const GivenClue* heaviest_clue(const Case& red, Cause cause, TestId test = kNone);

/// A clue of this weight is taken as certain.
inline constexpr double kCertainWeight = 1000;

/// The factor by which the clues make a cause likelier.
double clue_factor(const Case& red, Cause cause, TestId test = kNone);

}  // namespace flakecast
