#include "verdict/evidence/beliefs.hpp"

namespace flakecast::verdict::evidence {

using namespace parameters::literals;

Beliefs::Beliefs(const index::RedIndex& reds, const parameters::Parameters& p) : reds_(reds.all().size()) {
  // So many that stand out, and so many that do not.
  const size_t most_weighed =
      2 * std::max(p.count("limits.tests_weighed"_p), p.count("limits.ordinary_tests_weighed"_p));
  place_of_failure_.reserve(reds.failures().size());
  for (const Red& red : reds.all()) {
    place_of_failure_.insert(place_of_failure_.end(), red.failures.size(), first_place_.back());
    first_place_.push_back(first_place_.back() + std::min(red.failures.size(), most_weighed) + red.overrides.size());
  }
  failures_.resize(first_place_.back());
}

void Beliefs::copy_red(const Red& red, const Beliefs& other) {
  of(red) = other.of(red);
  std::copy_n(&other.failures_[first_place_[red.number]], room_of(red).size(), room_of(red).begin());
  const uint32_t first = red.failures.front().number;
  std::copy_n(&other.place_of_failure_[first], red.failures.size(), &place_of_failure_[first]);
}

}  // namespace flakecast::verdict::evidence
