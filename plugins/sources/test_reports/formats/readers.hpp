// The reader of each format, and what they share.
#pragma once

#include <functional>
#include <pugixml.hpp>
#include <unordered_map>

#include "formats/report.hpp"
#include "formats/report_limits.hpp"

namespace flakecast::reports {

Report read_junit(const pugi::xml_document& document);
Report read_trx(pugi::xml_node run);
Report read_nunit(pugi::xml_node root);
Report read_testng(pugi::xml_node root);
Report read_xunit_net(pugi::xml_node root);
Report read_go_test(std::string_view text);
Report read_ctrf(std::string_view text);
Report read_playwright(std::string_view text);
Report read_jest(std::string_view text);
Report read_bazel_events(std::string_view text);
Report read_allure(std::string_view text);
Report read_tap(std::string_view text);

/// One report of all the files in a folder of Allure's results.
Report join_allure(std::vector<Report> files);

/// What it means that a name is listed twice. If the cases of one name disagree, the earliest of these holds.
enum class Repeats {
  namesakes,        ///< they are different tests with one title, and the worst stands
  one_test,         ///< the name can be that of one test only, so failures and then one last result are its tries
  marked_as_tries,  ///< the producer says so; it may go on after a pass
  as_written,       ///< the reader has worked out the tries itself
};

/// Collects cases in order, and makes one test of those with one name.
class CaseList {
 public:
  /// A skip's message is kept only if the skip turns out to be a failed try.
  void add(TestCase test, Repeats repeats = Repeats::namesakes);
  /// Times that cannot be read, and placeholders such as 1970, are ignored.
  void note_time(std::string_view text, double seconds_later = 0);
  void note_time(Time time);
  /// The runner says that the run failed, perhaps only because a test did.
  void note_failed_run() { report_.failed = true; }
  /// Something other than a test failed. The first such text is kept.
  void note_failure(std::string_view text);

  /// True if a case so far ends in a failure.
  bool has_failed_case() const { return has_failed_case_; }

  Report finish() &&;

 private:
  Report report_;
  CaseTally tally_;
  std::unordered_map<std::string, size_t> positions_;
  /// By position in the report: what repeats of it mean, and the later cases of its name.
  std::vector<std::pair<Repeats, std::vector<TestCase>>> repeats_;
  bool has_failed_case_ = false;
};

/// A case, and the file or suite that it is in.
struct PlacedCase {
  TestCase test;
  std::string place;
};

/// Calls `tell_apart` for each case whose name and variant are also in another place.
void for_each_namesake(std::vector<PlacedCase>& cases, const std::function<void(PlacedCase&)>& tell_apart);

bool ends_in_failure(const TestCase& test);

/// pytest's own name for a test, such as "tests/test_cart.py::TestTotals::test_empty", from a dotted class name.
std::string pytest_node_id(std::string_view class_name, std::string_view name);

/// A result as .NET's runners word it. Whatever is neither a pass nor a skip is a failure.
Try dotnet_try(std::string_view result, pugi::xml_node message, double seconds);

/// The start of a failure's text, without blank lines or colours.
std::string failure_message(std::string_view text);
/// The same for the output of a Go test, without the runner's own lines.
std::string go_failure_message(std::string_view output);

/// Where a failure happened, as file:line, from its whole text; empty if that does not say. In a stack trace it is the
/// first frame of `class_name`.
std::string failure_location(std::string_view text, std::string_view class_name = {});

/// Changes only a report of GoogleTest's that has a seed.
void put_suites_in_run_order(pugi::xml_node root);

/// What the suites of a JUnit report say of their run.
Context junit_context(const pugi::xml_document& document, bool names_hosts);

/// "1.5", "1,234.5" or "1,5"; 0 if it is no number.
double parse_seconds(std::string_view text);

/// Calls `visit` for each element of this name, at any depth, without looking inside those it finds.
template <class Visit>
void for_each_element(pugi::xml_node parent, std::string_view name, Visit&& visit) {
  for (const pugi::xml_node child : parent.children()) {
    child.name() == name ? visit(child) : for_each_element(child, name, visit);
  }
}

}  // namespace flakecast::reports
