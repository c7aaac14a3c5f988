// What keeps a small report from taking much time or memory. Each check throws BadReport, which names the limit.
#pragma once

#include <pugixml.hpp>

#include "formats/report.hpp"

namespace flakecast::reports {

/// A text that many cases share, such as a suite's name, cut so that each of them can have a copy.
std::string shared_name(std::string_view name);

/// Counts what a reader holds of one report.
class CaseTally {
 public:
  void add(const TestCase& test);
  /// For what is added to a case's name later.
  void add_text(std::string_view text);

 private:
  size_t tries_ = 0;
  size_t bytes_ = 0;
};

/// Before it is parsed.
void check_xml_size(std::string_view text);
/// The readers recurse, and look for attributes one by one.
void check_xml_shape(pugi::xml_document& document);

/// Calls `visit(line, number)` for each line, without a list of them all. Of empty lines in a row it gets the first.
template <class Visit>
void for_each_line(std::string_view text, Visit visit) {
  for (uint64_t number = 1; !text.empty();) {
    const std::string_view line = text.substr(0, text.find('\n'));
    visit(line, number);
    const size_t length = std::min(line.empty() ? text.find_first_not_of('\n') : line.size() + 1, text.size());
    number += line.empty() ? length : 1;
    text.remove_prefix(length);
  }
}

}  // namespace flakecast::reports
