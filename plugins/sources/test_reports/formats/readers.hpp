// The reader of each format, and what they share.
#pragma once

#include <pugixml.hpp>
#include <unordered_map>

#include "formats/report.hpp"

namespace flakecast::reports {

Report read_junit(const pugi::xml_document& document);
Report read_trx(pugi::xml_node run);
Report read_nunit(pugi::xml_node run);
Report read_xunit_net(pugi::xml_node root);
Report read_go_test(std::string_view text);
Report read_ctrf(std::string_view text);
Report read_tap(std::string_view text);

/// What a producer means when it lists one name twice.
enum class Repeats {
  retries,     ///< failures that end in a pass are a retry
  namesakes,   ///< they are different tests with one title, so any failure stands
  as_written,  ///< the reader has worked out the tries itself
};

/// Collects cases in order, and makes one test of those with one name.
class CaseList {
 public:
  /// With `is_namesake`, an earlier case of the same name is another test, and the worse of the two stands.
  void add(TestCase test, bool is_namesake = false);
  /// Times that cannot be read, and placeholders such as 1970, are ignored.
  void note_time(std::string_view text, double seconds_later = 0);
  void note_time(Time time);

  Report finish(Repeats repeats) &&;

 private:
  Report report_;
  std::unordered_map<std::string, size_t> positions_;
};

/// The start of a failure's text, without blank lines.
std::string failure_message(std::string_view text);
/// The same for the output of a Go test, without the runner's own lines.
std::string go_failure_message(std::string_view output);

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
