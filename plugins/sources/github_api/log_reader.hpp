#pragma once

#include <re2/re2.h>

#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace flakecast::github {

struct LogFacts {
  std::vector<std::string> telling_lines;
  std::map<std::string, std::string> failed_tests;  ///< each with its message, which may be empty
  std::string report_hint;                          ///< how to make the runner of those tests write a report
};

/// Reads a failed job's log by the patterns in the `logs` sections of some rule files.
class LogReader {
 public:
  /// The shipped patterns, then those in `own_file` unless that is empty. Throws Error, with the file and line.
  explicit LogReader(const std::filesystem::path& own_file);

  LogFacts read(std::string_view log) const;

 private:
  using Pattern = std::shared_ptr<const RE2>;
  struct Runner {
    Pattern line, except, closing;
    std::string name, separator, report;
  };

  void load(const std::filesystem::path& file);
  static void find_tests(const Runner& runner, const std::vector<std::string>& lines, LogFacts& facts);

  Pattern telling_;
  std::map<std::string, Runner> runners_;
};

}  // namespace flakecast::github
