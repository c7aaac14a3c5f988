#include "report/test_filters.hpp"

#include <fmt/format.h>

#include <array>
#include <boost/algorithm/string/replace.hpp>

#include "report/json_text.hpp"
#include "report/partial_name_filters.hpp"

namespace flakecast::report {
namespace {

constexpr std::string_view kPytestPlugin =
    R"py("""The quarantined tests, from `flakecast quarantine`. Load it with `python -m pytest -p MODULE`."""

import json
import re

KEEP_THEM = {}
QUARANTINED = json.loads(r"""{}""")


def as_in_junit(name):
    path, bracket, parameters = name.partition("[")
    return path.replace(".py::", ".").replace("::", ".").replace("/", ".") + bracket + parameters


def pytest_collection_modifyitems(config, items):
    listed = set(map(as_in_junit, QUARANTINED))
    # An ellipsis stands for an id that changes from run to run.
    patterns = [re.escape(name).replace("\u2026", ".+") for name in listed if "\u2026" in name]
    kept, dropped = [], []
    for item in items:
        name = as_in_junit(item.nodeid)
        is_listed = name in listed or any(re.fullmatch(pattern, name) for pattern in patterns)
        (kept if is_listed == KEEP_THEM else dropped).append(item)
    config.hook.pytest_deselected(items=dropped)
    items[:] = kept


def pytest_sessionfinish(session, exitstatus):
    if KEEP_THEM and exitstatus == 5:  # no test is in quarantine
        session.exitstatus = 0)py";

bool is_control(char c) { return static_cast<unsigned char>(c) < ' '; }

/// A Python module for pytest's -p. Its --deselect will not do, since that also drops each test whose name goes on.
std::string pytest_plugin(std::span<const std::string> tests, Keeping keeping) {
  return fmt::format(kPytestPlugin, keeping == Keeping::only ? "True" : "False",
                     json_text(std::vector(tests.begin(), tests.end()), 4));
}

/// The value for --gtest_filter.
std::string gtest_filter(std::span<const std::string> tests, Keeping keeping) {
  const bool only = keeping == Keeping::only;
  if (tests.empty()) return only ? "-*" : "*";
  std::vector<std::string> patterns(tests.begin(), tests.end());
  // A filter has no escapes, so a character that means something in it becomes "any one character".
  const auto is_special = [&](char c) { return c == ':' || c == '*' || (only && c == '-') || is_control(c); };
  for (std::string& pattern : patterns) {
    std::ranges::replace_if(pattern, is_special, '?');
    boost::replace_all(pattern, kMaskedId, "*");
  }
  return fmt::format("{}{}", only ? "" : "-", fmt::join(patterns, ":"));
}

/// The pattern for CTest's -E or -R.
std::string ctest_pattern(std::span<const std::string> tests, Keeping /*keeping*/) {
  std::string pattern;
  for (const std::string& test : tests) {
    pattern += pattern.empty() ? "^" : "|^";
    for (const char c : test) {
      if (std::string_view(R"(\^$.|?*+()[])").find(c) != std::string_view::npos) pattern += '\\';
      pattern += is_control(c) ? '.' : c;
    }
    pattern += '$';
  }
  return pattern.empty() ? "^$" : boost::replace_all_copy(pattern, kMaskedId, ".+");
}

}  // namespace

std::span<const RunnerFilter> runner_filters() {
  static constexpr auto kRunners = std::to_array<RunnerFilter>({{"pytest", pytest_plugin},
                                                                {"gtest", gtest_filter},
                                                                {"ctest", ctest_pattern},
                                                                {"go", go_pattern, go_selector},
                                                                {"jest", jest_pattern, jest_selector},
                                                                {"playwright", playwright_pattern, playwright_selector},
                                                                {"gradle", gradle_script, java_selector},
                                                                {"maven", maven_pattern, java_selector}});
  return kRunners;
}

}  // namespace flakecast::report
