#include <algorithm>
#include <boost/math/special_functions/gamma.hpp>
#include <cmath>
#include <flakecast/error.hpp>
#include <flakecast/stats.hpp>
#include <numeric>

namespace flakecast::stats {
namespace {

double log_choose(size_t all, size_t chosen) {
  using Policy = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
  const auto log_factorial = [](size_t n) { return boost::math::lgamma(n + 1.0, Policy()); };
  return log_factorial(all) - log_factorial(chosen) - log_factorial(all - chosen);
}

/// For each number of failures, the probability that the runs with the condition get that many: hypergeometric.
std::vector<double> shares_by_chance(const Comparison& group) {
  const size_t failures = group.with.failures + group.without.failures;
  const double all = log_choose(group.with.runs + group.without.runs, failures);
  std::vector<double> probabilities(std::min(failures, group.with.runs) + 1);
  for (size_t count = failures - std::min(failures, group.without.runs); count < probabilities.size(); ++count) {
    probabilities[count] =
        std::exp(log_choose(group.with.runs, count) + log_choose(group.without.runs, failures - count) - all);
  }
  return probabilities;
}

}  // namespace

double compare_rates(std::span<const Comparison> groups) {
  std::vector<double> sums{1};  // the distribution of the total so far
  size_t seen = 0;
  for (const Comparison& group : groups) {
    if (group.with.failures > group.with.runs || group.without.failures > group.without.runs)
      throw Error("a count has more failures than runs");
    const std::vector<double> own = shares_by_chance(group);
    std::vector<double> next(sums.size() + own.size() - 1);
    for (size_t before = 0; before < sums.size(); ++before) {
      for (size_t added = 0; added < own.size(); ++added) next[before + added] += sums[before] * own[added];
    }
    sums = std::move(next);
    seen += group.with.failures;
  }
  return std::min(1.0, std::accumulate(sums.begin() + seen, sums.end(), 0.0));
}

double compare_rates(Counts with, Counts without) {
  const Comparison group{with, without};
  return compare_rates(std::span(&group, 1));
}

}  // namespace flakecast::stats
