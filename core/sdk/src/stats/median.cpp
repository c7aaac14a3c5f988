#include <algorithm>
#include <flakecast/stats.hpp>

namespace flakecast::stats {

double median(std::vector<double> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

}  // namespace flakecast::stats
