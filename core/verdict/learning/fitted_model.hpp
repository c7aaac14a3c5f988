#pragma once

#include <flakecast/stats.hpp>

#include "verdict/evidence/past_outcomes.hpp"
#include "verdict/inference/online_logistic.hpp"

namespace flakecast::verdict::learning {

/// Reds that are too unlike for one set of weights.
enum Group : uint8_t {
  kJobs,         ///< that name no failing test
  kTests,        ///< that do
  kSummaryJobs,  ///< whose verdict needs no weighing, so that only a re-run is in question
  kGroups
};

inline constexpr std::array<std::string_view, kGroups> kGroupNames{"jobs", "tests", "summary_jobs"};

/// One logistic regression for each question, and how far the stories are trusted beside them.
class FittedModel {
 public:
  /// The shipped one. A feature that model/fitted.yaml does not list starts with no weight.
  FittedModel(const parameters::Parameters& parameters, Group group);

  double log_odds(evidence::Question question, std::span<const float> features) const;
  /// For each kind of evidence, how far it moves those log odds from those of an average red.
  std::vector<float> by_kind(evidence::Question question, std::span<const float> features) const;
  void learn(evidence::Question question, std::span<const float> features, double answer, double worth);

  uint32_t reruns_learnt() const { return reruns_; }
  /// The share of own faults among the failures that it has learnt from.
  double usual_own_fault() const { return own_faults_.value; }

  /// The probability that the stories seldom blame the code for a failure that then passes on the same code, and seldom
  /// excuse one that proves to be the code's.
  double trust_in_stories() const { return trust_; }
  /// Call for each failure that was settled for certain, with the weight that the stories had given to the code.
  void check_stories(bool was_own_fault, double code_weight, double worth);

 private:
  /// The features less their means, and then a 1.
  Eigen::VectorXd centred(std::span<const float> features) const;

  const parameters::Parameters& parameters_;
  Eigen::VectorXd means_;
  std::vector<inference::OnlineLogistic> regressions_;  ///< by question
  uint32_t reruns_ = 0;
  parameters::Prior own_faults_;
  stats::Beta wrongly_blamed_;
  stats::Beta wrongly_excused_;
  double trust_ = 0;
};

/// By group.
using ShippedModels = std::array<FittedModel, kGroups>;

inline ShippedModels shipped_models(const parameters::Parameters& p) {
  return {{{p, kJobs}, {p, kTests}, {p, kSummaryJobs}}};
}

}  // namespace flakecast::verdict::learning
