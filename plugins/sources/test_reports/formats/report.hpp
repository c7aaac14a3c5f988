// Test reports of every format, read into one shape.
#pragma once

#include <flakecast/error.hpp>
#include <flakecast/table_builder.hpp>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <unordered_set>
#include <vector>

namespace flakecast::reports {

inline constexpr size_t kLargestReport = size_t{512} << 20;
inline constexpr size_t kDeepestNesting = 200;
inline constexpr std::string_view kFormatNames =
    "JUnit XML, TRX, NUnit, xUnit.net, TestNG, go test -json, CTRF, TAP, Allure, Bazel's build events, and the JSON of "
    "Playwright, Jest and Vitest";

struct Try {
  Outcome outcome = outcome::pass;
  std::string message{};
  double seconds = 0;
  std::string location{};  ///< of a failure, as file:line
};

struct TestCase {
  std::string name;  ///< as its runner prints it in a log
  std::string variant{};
  std::string file{};
  std::vector<Try> tries{};  ///< at least one; the last decides
};

/// Where one of Allure's files belongs among the others of its folder.
struct AllureFile {
  std::string test_id{};               ///< the same for all tries of a test
  std::vector<std::string> try_ids{};  ///< its own, or those that its fixtures served
  double start = 0;
};

/// The circumstances of a test run: `host`, `seed`, and `property.NAME`.
using Context = std::map<std::string, std::string>;

struct Report {
  std::vector<TestCase> tests;  ///< each name and variant once, as they are listed
  Context context{};
  Time time = 0;               ///< the latest that it mentions
  bool failed = false;         ///< the runner says so, even if the last try of every test passed
  std::string failure{};       ///< what failed outside the tests, such as the build; `failed` is then set
  bool is_incomplete = false;  ///< one of its files could not be read
  std::optional<AllureFile> allure{};
};

/// A report that is cut short or malformed.
class BadReport : public Error {
 public:
  BadReport(uint64_t line, std::string_view cause) : Error("{}", cause), line_(line) {}

  /// 0 if it concerns no one line.
  uint64_t line() const { return line_; }

 private:
  uint64_t line_;
};

/// True for the start of a test report, even in a format that `read_report` only refuses by name.
bool is_report(std::string_view head);

/// For a file that `is_report` does not know: true if its name and its start show that it was meant as a report.
bool is_meant_as_report(std::string_view path, std::string_view head);

/// The text is UTF-8, whatever its XML declaration says. Throws BadReport.
Report read_report(std::string_view text);

/// A report and its path.
using ReportFile = std::pair<std::string, Report>;

/// False if `join_reports` would leave it as it is, whatever the other files are.
bool may_be_joined(const ReportFile& file);

/// Makes one report of the files of one test run: Allure's results, or a report and those of its earlier tries.
/// It keeps the place and the path of one of them. `unread` are the paths of files that could not be read.
std::vector<ReportFile> join_reports(std::vector<ReportFile> files, std::span<const std::string_view> unread = {});

/// Gathers the reports of one job. A test that an earlier report had too is a variant, named after its report.
class JobResults {
 public:
  /// The tries of every test, for TableBuilder::add. Empty for a report that was added before.
  std::vector<Result> add(const Report& report, std::string_view report_name, TableBuilder& batch);

 private:
  std::unordered_set<std::string> reports_;
  std::unordered_set<std::string> tests_;
};

/// A failure if the runner says so or any test failed in the end, a pass if any passed and no file is missing, and
/// otherwise unknown.
Outcome overall_outcome(const Report& report);

/// Makes the job red, with a report's `failure` as its message. Does nothing if that is empty.
void note_failure_outside_tests(std::string_view failure, Record& job, TableBuilder& batch);

/// What the job's context has already stays.
void add_context(const Context& context, Record& job, TableBuilder& batch);

}  // namespace flakecast::reports
