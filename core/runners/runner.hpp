// How to ask one kind of test runner for certain tests.
#pragma once

#include <memory>

#include "runners/supervision.hpp"

namespace flakecast::runners {

struct Selection {
  Words tests{};      ///< empty for all that the command runs
  uint32_t seed = 0;  ///< for a runner that `shuffles_by_seed`; 0 does not shuffle
};

/// `folder` is new for each run.
class Runner {
 public:
  virtual ~Runner() = default;

  /// If so it runs a selection in an order of its own, and else in the selection's.
  virtual bool shuffles_by_seed() const = 0;
  /// The seed with which the command as it was given shuffles; 0 if it has none.
  virtual uint32_t seed_in_command() const { return 0; }
  /// The same for all the spellings of one test's name.
  virtual std::string key(std::string_view test) const { return std::string(test); }

  /// Throws Error if a name cannot be given to the runner.
  virtual Launch prepare(const Selection& selection, const std::filesystem::path& folder) const = 0;
  /// A file or a folder.
  virtual std::filesystem::path report(const std::filesystem::path& folder) const { return folder / "report.xml"; }
  /// After a run: the tests that it began, in order. Empty if only the report says so.
  virtual Words tests_begun(const std::filesystem::path& /*folder*/) { return {}; }

  /// What a person would type for the selection. Call it after a run of those tests.
  virtual Words plain_command(const Selection& selection) const = 0;
  /// That command, with a report.
  virtual Launch prepare_plain(const Selection& selection, const std::filesystem::path& folder) const {
    return prepare(selection, folder);
  }
};

/// `kind` is "pytest", "gtest", or empty to tell it from the command. Throws Error if that cannot be done.
std::unique_ptr<Runner> runner_for(Words command, std::string_view kind);

// A file each.
std::unique_ptr<Runner> pytest_runner(Words command);
std::unique_ptr<Runner> gtest_runner(Words command);
/// Null if the command has no placeholder.
std::unique_ptr<Runner> template_runner(const Words& command);

/// Throws Error.
void write_file(const std::filesystem::path& path, std::string_view text);

}  // namespace flakecast::runners
