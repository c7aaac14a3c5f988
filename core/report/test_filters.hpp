// Selects tests in the terms of a test runner.
#pragma once

#include <span>
#include <string>

namespace flakecast::report {

enum class Keeping { all_but, only };

struct RunnerFilter {
  std::string_view name;
  /// What to give the runner. An ellipsis in a name stands for any text.
  std::string (*filter)(std::span<const std::string> tests, Keeping keeping);
  /// The same text for tests that the runner cannot tell apart, and none for one that it cannot select.
  /// Null if it selects by whole names.
  std::string (*selector)(std::string_view test) = nullptr;
};

std::span<const RunnerFilter> runner_filters();

/// The import path in the name of a Go test; empty for any other name.
std::string go_package_of(std::string_view test);

}  // namespace flakecast::report
