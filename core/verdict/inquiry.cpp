#include "verdict/inquiry.hpp"

#include <algorithm>

namespace flakecast {

std::span<const Subject::Failure> failures_around(const Inquiry& inquiry, const Subject& subject, size_t each_side) {
  const auto& all = subject.failures;
  const size_t own = std::ranges::lower_bound(all, inquiry.red.record, {}, &Subject::Failure::record) - all.begin();
  const size_t seen = std::ranges::lower_bound(all, inquiry.horizon.end, {}, &Subject::Failure::record) - all.begin();
  const size_t first = own - std::min(own, each_side);
  return std::span(all).subspan(first, std::min(seen, own + each_side + 1) - first);
}

}  // namespace flakecast
