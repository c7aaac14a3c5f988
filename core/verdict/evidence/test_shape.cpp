#include "verdict/evidence/test_shape.hpp"

#include <flakecast/test_names.hpp>
#include <ranges>
#include <set>

namespace flakecast::verdict::evidence {
namespace {

/// True if the tests are in several files, or each in its own.
template <class Tests>
bool is_scattered(const Context& context, const Tests& tests) {
  const size_t enough = std::min<size_t>(tests.size(), context.parameters.count("shape.scattered_from"_p));
  std::set<std::string_view> files;
  return std::ranges::any_of(tests, [&](TestId test) {
    files.insert(container_of(context.history(), test));
    return files.size() >= enough;
  });
}

}  // namespace

uint8_t shape_of(const Context& context, std::span<const Failure* const> tests) {
  const std::span<const double> sizes = context.parameters.list("shape.sizes_from"_p);
  const auto size = std::ranges::upper_bound(sizes, tests.size()) - sizes.begin();
  return size == 0 ? 0 : 2 * size - 1 + is_scattered(context, tests | std::views::transform(&Failure::test));
}

bool is_mass_failure(const Context& context) {
  const std::span<const Failure> failures = context.red.failures;
  return failures.size() >= context.parameters.count("groups.mass_failure_from"_p) &&
         is_scattered(context, failures | std::views::transform(&Failure::test));
}

}  // namespace flakecast::verdict::evidence
