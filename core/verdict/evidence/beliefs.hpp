// What is believed of each red. It changes as evidence comes in, and is evidence about the red's neighbours in turn.
#pragma once

#include <boost/container/static_vector.hpp>
#include <optional>

#include "verdict/evidence/counts.hpp"
#include "verdict/index/red_index.hpp"
#include "verdict/inference/failure_groups.hpp"

namespace flakecast::verdict::evidence {

using index::Failure;
using index::Red;

struct FailureBelief {
  Weights weights{};
  const model::Override* overridden = nullptr;  ///< among those of its red
  double p_other_cause = 1;                     ///< P(this failure | the code is sound), leaving out its appearance
  double p_same_appearance = 1;                 ///< P(an unrelated fault in the code would look just like this)
  double change_prior = 0;                      ///< P(its own change broke it), before any evidence
  double trunk_odds = 0;                        ///< that the trunk broke it, going by other revisions alone
  double flake_rate = 0;
  Counts counts{};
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
  bool weighed = false;
  Weights weights{};
  // The weights of the code's two stories, leaving out what they take from other jobs.
  double own_change = 0;
  double own_trunk = 0;
  /// For each scope: P(this failure | its fault struck the job) / P(this failure | it did not).
  std::array<double, index::kScopes> machine_ratios{};
  double p_retry_pass = 0;  ///< see StoryForecast
  MachineCounts machines{};
  boost::container::static_vector<GroupBelief, inference::kFavourites> groups;
  std::optional<DirectVerdict> direct;  ///< from a clue, the run's structure or a mark

  bool is_direct(Cause cause) const { return direct && direct->cause == cause; }
};

/// The beliefs about one repository. Of many tests that fail together only some are weighed, and each of the rest
/// shares the belief about one of those.
class Beliefs {
 public:
  Beliefs(const index::RedIndex& reds, const parameters::Parameters& parameters);

  const RedBelief& of(const Red& red) const { return reds_[red.number]; }
  RedBelief& of(const Red& red) { return reds_[red.number]; }
  const FailureBelief& of(const Failure& failure) const { return failures_[place_of_failure_[failure.number]]; }
  FailureBelief& of(const Failure& failure) { return failures_[place_of_failure_[failure.number]]; }

  /// Room for the beliefs about those of the red's failures that can be weighed.
  std::span<FailureBelief> room_for_weighed(const Red& red) {
    return room_of(red).first(room_of(red).size() - red.overrides.size());
  }
  /// And for one more for each of its marks.
  std::span<FailureBelief> room_for_marked(const Red& red) { return room_of(red).last(red.overrides.size()); }
  /// Both.
  std::span<FailureBelief> room_of(const Red& red) {
    return {&failures_[first_place_[red.number]], first_place_[red.number + 1] - first_place_[red.number]};
  }
  /// `belief` is in the room of the failure's red.
  void assign(const Failure& failure, const FailureBelief& belief) {
    place_of_failure_[failure.number] = &belief - failures_.data();
  }

  /// Takes all that `other`, a copy of this, believes of the red.
  void copy_red(const Red& red, const Beliefs& other);

 private:
  std::vector<RedBelief> reds_;
  std::vector<FailureBelief> failures_;
  std::vector<uint32_t> first_place_{0};  ///< by red, with one more at the end
  std::vector<uint32_t> place_of_failure_;
};

/// Reads the beliefs. While pieces of reds are weighed at once, each reads the others' from a copy that stays fixed.
class BeliefReader {
 public:
  explicit BeliefReader(const Beliefs& all) : inside_(&all), outside_(&all) {}
  BeliefReader(const Beliefs& inside, std::span<const Red> piece, const Beliefs& outside)
      : inside_(&inside),
        outside_(&outside),
        reds_{piece.front().number, static_cast<uint32_t>(piece.size())},
        failures_{piece.front().failures.front().number,
                  piece.back().failures.back().number + 1 - piece.front().failures.front().number} {}

  const RedBelief& of(const Red& red) const { return source(red.number, reds_).of(red); }
  const FailureBelief& of(const Failure& failure) const { return source(failure.number, failures_).of(failure); }

 private:
  const Beliefs& source(uint32_t number, fc_range piece) const {
    return *(number - piece.first < piece.count ? inside_ : outside_);
  }

  const Beliefs* inside_;
  const Beliefs* outside_;
  fc_range reds_{}, failures_{};
};

}  // namespace flakecast::verdict::evidence
