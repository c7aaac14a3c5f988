// The statistics behind verdicts and detectors. Pure functions: no I/O, no clock, no random numbers.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace flakecast::stats {

struct Interval {
  double low;
  double high;
};

/// What is believed about a failure rate. Counts may be fractions. The default is Jeffreys' prior.
struct Beta {
  double failures = 0.5;
  double passes = 0.5;

  Beta after(double more_failures, double more_passes) const {
    return {failures + more_failures, passes + more_passes};
  }
  double mean() const { return failures / (failures + passes); }

  /// The central interval that holds the rate with probability `mass`.
  Interval interval(double mass = 0.9) const;
  double probability_above(double rate) const;
  /// The logarithm of the probability of one particular sequence with these counts.
  double log_evidence(double more_failures, double more_passes) const;
  /// The probability that the next `count` results all pass.
  double probability_of_passes(double count) const;
};

struct Counts {
  size_t failures = 0;
  size_t runs = 0;

  double rate() const { return runs ? static_cast<double>(failures) / runs : 0; }
};

/// Runs that are alike, except that some had a condition and some did not.
struct Comparison {
  Counts with;
  Counts without;
};

/// The probability that the runs with the condition would have at least this many of the failures if it made no
/// difference: Fisher's exact test, one-sided.
double compare_rates(Counts with, Counts without);
/// The same over several groups, each of which may have a rate of its own.
double compare_rates(std::span<const Comparison> groups);

/// Where a failure rate changes, by splitting at the best place for as long as that makes the results
/// `least_odds` times likelier. Each of `failures` is from 0 (a pass) to 1, oldest first.
/// Returns the index of the first result of each later stretch, ascending.
std::vector<size_t> change_points(std::span<const double> failures, Beta prior = {}, double least_odds = 1000);

/// One observation of something that is either healthy or faulty, and stays so for a while.
struct Step {
  double ratio;  ///< how many times likelier the observation is if it was faulty
  double leave;  ///< the probability that a fault would have ended between the step before and this one
};

/// For a two-state hidden Markov model that is faulty for `faulty_share` of the time: how many times likelier the
/// steps are if it was faulty just before the first. The model is reversible, so the steps may lead back in time.
double fault_evidence(std::span<const Step> steps, double faulty_share);

/// For the same model: the probability that it was faulty at each step, given all of them.
std::vector<double> fault_probabilities(std::span<const Step> steps, double faulty_share);

double logit(double probability);
double sigmoid(double log_odds);

/// A logistic model: the probability of a success is the sigmoid of the features' weighted sum.
struct Logistic {
  std::vector<double> weights;

  double predict(std::span<const double> features) const;

  /// The most probable model, with this one as the mean of a normal prior whose precision is `stiffness`.
  /// `features` holds one row for each of `successes`, and each row is as long as `weights`.
  Logistic fitted(std::span<const double> features, std::span<const double> successes, double stiffness) const;
};

/// The middle value, or the upper of two. `values` must not be empty.
double median(std::vector<double> values);

}  // namespace flakecast::stats
