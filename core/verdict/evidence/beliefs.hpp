// What is believed of each red. It changes as evidence comes in, and is evidence about the red's neighbours in turn.
#pragma once

#include <optional>

#include "verdict/evidence/counts.hpp"
#include "verdict/inference/stories.hpp"

namespace flakecast::verdict::evidence {

using index::Failure;
using index::Red;

/// What was found of one failure. Of many tests that fail together, some stand for the rest.
struct FailureEvidence {
  Counts counts{};
  double flake_rate = 0;
  double change_prior = 0;  ///< P(its own change broke it), before any evidence
  double trunk_odds = 0;    ///< that the trunk broke it, going by other revisions alone
};

inline constexpr FailureEvidence kNoEvidence;

struct FailureBelief {
  Weights weights{};
  const model::Override* overridden = nullptr;     ///< among those of its red
  const FailureEvidence* evidence = &kNoEvidence;  ///< among those of its red
  double p_other_cause = 1;                        ///< P(this failure | the code is sound), leaving out its appearance
  double p_same_appearance = 1;                    ///< P(an unrelated fault in the code would look just like this)

  const Counts& counts() const { return evidence->counts; }
};

/// The origin of some failures of one red that were weighed as one.
struct GroupBelief {
  uint32_t signature;
  std::optional<uint8_t> shape;  ///< nothing for a job that names no tests
  inference::ByOrigin weights;
};

/// A verdict that needs no weighing.
struct DirectVerdict {
  Cause cause = cause::unknown;
  double confidence = 0;
  std::string reason{};
  bool overridden = false;
};

struct RedBelief {
  std::optional<DirectVerdict> direct;  ///< from a clue, the run's structure or a mark
  bool weighed = false;
  Weights weights{};
  double p_retry_pass = 0;  ///< see StoryForecast
  // The weights of the code's two stories, leaving out what they take from other jobs.
  double own_change = 0;
  double own_trunk = 0;
  std::vector<GroupBelief> groups;
  std::vector<FailureEvidence> evidence;  ///< room for each failure that can be weighed; sized once
  /// For each scope: P(this failure | its fault struck the job) / P(this failure | it did not).
  std::array<double, index::kScopes> machine_ratios{};
  MachineCounts machines{};

  bool is_direct(Cause cause) const { return direct && direct->cause == cause; }
};

class Beliefs {
 public:
  explicit Beliefs(const index::RedIndex& reds) : reds_(reds.all().size()), failures_(reds.count_failures()) {}

  const RedBelief& of(const Red& red) const { return reds_[red.number]; }
  RedBelief& of(const Red& red) { return reds_[red.number]; }
  const FailureBelief& of(const Failure& failure) const { return failures_[failure.number]; }
  FailureBelief& of(const Failure& failure) { return failures_[failure.number]; }

 private:
  std::vector<RedBelief> reds_;
  std::vector<FailureBelief> failures_;
};

}  // namespace flakecast::verdict::evidence
