// The verdicts that people have overruled, kept in a file that a team can commit.
#pragma once

#include <filesystem>

#include "model/overrides.hpp"

namespace flakecast::marks {

/// Covers the reds that fit every field that is set. It names at least a run, a job or a test.
struct Mark {
  std::string repo{}, run{}, job{}, test{};
  int64_t attempt = 0;
  Cause cause = cause::unknown;
  Time since = 0;  ///< by the time that a red finished
  Time until = 0;
  std::string note{};
  std::string by{};     ///< who made it
  std::string fixed{};  ///< the commit that should have fixed the test; such a mark has no cause, and covers no red
  // For a test's entry in the quarantine.
  std::string owner{}, link{};
  Time added = 0;
  Time deadline = 0;

  bool is_fix() const { return !fixed.empty(); }
  bool quarantines() const { return !test.empty() && run.empty() && cause == cause::flaky; }
  bool is_in_force(Time time) const { return time == 0 || (time >= since && (until == 0 || time < until)); }
};

/// "test_total is marked as flaky until …: its note"
std::string describe(const Mark& mark);

/// When a mark ends that lasts until `time`, which was written as `text`: a date alone includes its day.
Time end_of_mark(Time time, std::string_view text);

/// Throws Error if the mark says something that cannot be.
void check_mark(const Mark& mark);

/// Masks its names as the history does, and its note and link.
void mask_secrets(Mark& mark);

/// A file that does not exist has none. Throws Error, with the file, line and column.
std::vector<Mark> load_marks(const std::filesystem::path& file);

/// Adds it at the end, and leaves the rest of the file as people wrote it. Throws Error, having changed nothing.
void append_mark(const std::filesystem::path& file, const Mark& mark);

model::Overrides overrides_from(const std::vector<Mark>& marks, const History& history);

}  // namespace flakecast::marks
