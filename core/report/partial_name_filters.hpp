// The parts of each RunnerFilter that selects by less than a test's whole name.
#pragma once

#include "report/test_filters.hpp"

namespace flakecast::report {

inline constexpr std::string_view kMaskedId = "…";

/// For `go test -skip` or `-run`.
std::string go_pattern(std::span<const std::string> tests, Keeping keeping);
std::string go_selector(std::string_view test);

/// For Jest's --testNamePattern.
std::string jest_pattern(std::span<const std::string> tests, Keeping keeping);
std::string jest_selector(std::string_view test);

/// For Playwright's --grep-invert or --grep.
std::string playwright_pattern(std::span<const std::string> tests, Keeping keeping);
std::string playwright_selector(std::string_view test);

/// An init script, since Gradle's command line cannot leave a test out.
std::string gradle_script(std::span<const std::string> tests, Keeping keeping);
/// For Surefire's -Dtest.
std::string maven_pattern(std::span<const std::string> tests, Keeping keeping);
std::string java_selector(std::string_view test);

}  // namespace flakecast::report
