// The `logs` sections of the rule files, compiled. The files of rules/logs describe their keys.
#pragma once

#include <re2/re2.h>
#include <re2/set.h>

#include <array>
#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace flakecast::logs {

using Groups = std::map<std::string, std::string, std::less<>>;

/// Patterns that are all tried in one pass over a line.
class PatternSet {
 public:
  /// Returns its number. Throws Error if it is no valid pattern.
  int add(const std::string& pattern);
  void compile();

  /// The numbers of those that match, ascending.
  void match(std::string_view line, std::vector<int>& found) const;
  /// The named groups of one that matches.
  Groups groups(int number, std::string_view line) const;

 private:
  std::vector<std::unique_ptr<RE2>> patterns_;
  std::unique_ptr<RE2::Set> set_;
};

/// The keys of a service and of a runner that hold patterns.
enum class Key {
  sign,
  step,
  command,
  command_end,
  remark,
  step_skipped,
  step_failed,
  job_failed,
  job_cancelled,
  job_passed,
  job_ended,
  line,
  except,
  retried,
  passed,
  finished,
  summary,
  retrying,
  opening,
  closing,
  section,
  message,
  more,
};

struct Service {
  std::string id;
  std::shared_ptr<const RE2> cleanup;  ///< of the names of steps and sections that run after the work
};

struct Runner {
  std::string id, name, variant, separator, separator_in, joiner, replaces, report;
  bool has_opening = false;
  bool has_closing = false;
};

/// What a pattern of `Patterns::marks` is for.
struct Mark {
  Key key;
  size_t owner;  ///< a service or a runner, as the key says
  int pattern;
};

/// What the lines of a shape are to the failure.
enum class Kind { stop, code, error, test, assertion, alarm, frame, echo, warning, fine };
inline constexpr auto kKindNames = std::to_array<std::string_view>(
    {"stop", "code", "error", "test", "assertion", "alarm", "frame", "echo", "warning", "fine"});

struct Shape {
  std::string id;
  Kind kind;
  bool is_fatal;  ///< nothing recovers from it, so the errors before it are not what failed the step
};

struct Patterns {
  static constexpr size_t kMostShapes = 64;

  /// An entry replaces an earlier one with its id. Throws Error, with the file and line.
  explicit Patterns(const std::vector<std::filesystem::path>& files);

  std::vector<Service> services;
  std::vector<Runner> runners;
  PatternSet marks;  ///< tried on every line
  std::vector<Mark> mark_uses;
  // The last two of `marks`, which have no entry in `mark_uses`.
  int prefix_mark = 0;  ///< the line starts with `prefix`
  int keep_mark = 0;    ///< it is worth keeping from the early part of a very long log
  PatternSet details;   ///< the runners' `message` and `more`, tried only in a test's section
  std::vector<Mark> detail_uses;

  std::vector<Shape> shapes;
  PatternSet shape_patterns;
  std::vector<size_t> shape_of_pattern;

  std::shared_ptr<const RE2> prefix;  ///< what a build tool puts before another tool's line

  std::shared_ptr<const RE2> telling;  ///< may be null
};

}  // namespace flakecast::logs
