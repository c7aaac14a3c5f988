// After --gtest_shuffle, GoogleTest lists the tests of a suite as they ran, but the suites as they were registered.
#include <algorithm>

#include "formats/readers.hpp"

namespace flakecast::reports {
namespace {

/// GoogleTest's own shuffle: Fisher and Yates's, from the end, by a linear congruential generator.
void shuffle_as_gtest(std::span<pugi::xml_node> suites, uint32_t& state) {
  for (size_t width = suites.size(); width >= 2; --width) {
    state = (1103515245ULL * state + 12345) % (1U << 31);
    std::swap(suites[state % width], suites[width - 1]);
  }
}

}  // namespace

void put_suites_in_run_order(pugi::xml_node root) {
  uint32_t state = root.attribute("random_seed").as_uint();
  if (!state) return;
  std::vector<pugi::xml_node> suites(root.children("testsuite").begin(), root.children("testsuite").end());
  const size_t death_tests = std::ranges::count_if(suites, [](pugi::xml_node suite) {
    const std::string_view name = suite.attribute("name").value();
    return name.ends_with("DeathTest") || name.find("DeathTest/") != std::string_view::npos;
  });
  shuffle_as_gtest(std::span(suites).first(death_tests), state);
  shuffle_as_gtest(std::span(suites).subspan(death_tests), state);
  // Suites that a filter left out were shuffled too, and then only the times are right, to the millisecond.
  std::ranges::stable_sort(suites, {},
                           [](pugi::xml_node suite) { return std::string_view(suite.attribute("timestamp").value()); });
  for (const pugi::xml_node suite : suites) root.append_move(suite);
}

}  // namespace flakecast::reports
