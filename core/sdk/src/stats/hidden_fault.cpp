#include <flakecast/stats.hpp>
#include <ranges>
#include <utility>

namespace flakecast::stats {
namespace {

/// Carries a likelihood ratio of faulty to healthy across the gap before a step.
double across_gap(double ratio, const Step& step, double faulty_share) {
  const double enter = step.leave * faulty_share / (1 - faulty_share);
  return ((1 - step.leave) * ratio + step.leave) / (enter * ratio + 1 - enter);
}

}  // namespace

double fault_evidence(std::span<const Step> steps, double faulty_share) {
  // `across_gap` again and again, with the ratio as a fraction, which spares a division at each step.
  constexpr double kLarge = 1e100;
  const double odds = faulty_share / (1 - faulty_share);
  double faulty = 1;
  double healthy = 1;
  for (const Step& step : std::views::reverse(steps)) {
    const double enter = step.leave * odds;
    const double struck = faulty * step.ratio;
    faulty = (1 - step.leave) * struck + step.leave * healthy;
    healthy = enter * struck + (1 - enter) * healthy;
    if (healthy > kLarge || healthy < 1 / kLarge) faulty /= std::exchange(healthy, 1);
  }
  return faulty / healthy;
}

std::vector<double> fault_probabilities(std::span<const Step> steps, double faulty_share) {
  std::vector<double> result(steps.size());
  double later = 1;
  for (size_t index = steps.size(); index-- > 0;) {
    result[index] = later;
    later = across_gap(later * steps[index].ratio, steps[index], faulty_share);
  }
  double so_far = 1;
  for (size_t index = 0; index < steps.size(); ++index) {
    so_far = across_gap(so_far, steps[index], faulty_share) * steps[index].ratio;
    const double odds = faulty_share / (1 - faulty_share) * so_far * result[index];
    result[index] = odds / (1 + odds);
  }
  return result;
}

}  // namespace flakecast::stats
