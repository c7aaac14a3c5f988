#include <algorithm>
#include <cmath>
#include <flakecast/stats.hpp>
#include <numeric>

namespace flakecast::stats {

std::vector<size_t> change_points(std::span<const double> failures, Beta prior, double least_odds) {
  std::vector<double> before(failures.size() + 1);
  std::partial_sum(failures.begin(), failures.end(), before.begin() + 1);
  const auto evidence = [&](size_t first, size_t end) {
    const double failed = before[end] - before[first];
    return prior.log_evidence(failed, std::max(0.0, static_cast<double>(end - first) - failed));
  };

  std::vector<size_t> points;
  std::vector<std::pair<size_t, size_t>> stretches{{0, failures.size()}};
  while (!stretches.empty()) {
    const auto [first, end] = stretches.back();
    stretches.pop_back();
    double best = evidence(first, end) + std::log(least_odds);
    size_t split = first;
    for (size_t at = first + 1; at < end; ++at) {
      if (failures[at] == failures[at - 1]) continue;  // the best split is never inside a run of equal results
      const double apart = evidence(first, at) + evidence(at, end);
      if (apart <= best) continue;
      best = apart;
      split = at;
    }
    if (split == first) continue;
    points.push_back(split);
    stretches.insert(stretches.end(), {{first, split}, {split, end}});
  }
  std::ranges::sort(points);
  return points;
}

}  // namespace flakecast::stats
