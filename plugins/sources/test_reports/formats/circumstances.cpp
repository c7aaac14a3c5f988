// What a report says beside its results: where a test failed, and on which host and with which seed it ran.
#include <re2/re2.h>

#include <flakecast/masking.hpp>
#include <flakecast/text.hpp>

#include "formats/readers.hpp"

namespace flakecast::reports {
namespace {

constexpr size_t kMostProperties = 20;
constexpr size_t kLongestProperty = 100;
constexpr size_t kLongestSearch = 16 << 10;

void note_context(std::string key, std::string_view value, Context& context) {
  value = trim(value);
  if (value.empty() || std::max(key.size(), value.size()) > kLongestProperty || context.size() == kMostProperties)
    return;
  if (const std::string entry = fmt::format("{}={}", key, value); mask_tokens(entry) == entry)
    context.emplace(std::move(key), value);
}

void note_properties(pugi::xml_node properties, Context& context) {
  static const RE2 seed(R"((?i)(?:.*[._-])?(?:random(?:ly)?[._-]?)?seed)");
  static const RE2 telling(R"(java\.version|os\.(?:name|arch|version)|user\.timezone)");
  // Surefire and Ant list every property of the JVM, most of them paths.
  const bool is_of_jvm = properties.find_child_by_attribute("property", "name", "java.home") ||
                         properties.find_child_by_attribute("property", "name", "java.vm.name");
  for (const pugi::xml_node property : properties.children("property")) {
    const std::string name = property.attribute("name").value();
    const std::string_view value = property.attribute("value").value();
    if (RE2::FullMatch(name, seed)) {
      note_context("seed", value, context);
    } else if (!name.empty() && (!is_of_jvm || RE2::FullMatch(name, telling))) {
      note_context("property." + name, value, context);
    }
  }
}

void note_suites(pugi::xml_node parent, bool names_hosts, Context& context) {
  for (const pugi::xml_node suite : parent.children()) {
    if (!std::string_view(suite.name()).starts_with("testsuite")) continue;
    if (names_hosts) note_context("host", suite.attribute("hostname").value(), context);
    note_context("seed", suite.attribute("random_seed").value(), context);
    note_properties(suite.child("properties"), context);
    note_suites(suite, names_hosts, context);
  }
}

}  // namespace

Context junit_context(const pugi::xml_document& document, bool names_hosts) {
  Context context;
  note_suites(document, names_hosts, context);
  return context;
}

std::string failure_location(std::string_view text, std::string_view class_name) {
  // pytest ends with the place, and the others start with it.
  static const RE2 last_line(R"((?:^|\n)(\S+\.py:\d+): [\w.]+\s*$)");
  // The endings keep a host and its port from being taken for a file and its line.
  static const std::string file_and_line =
      R"(([^\s/\\:()]+\.(?:c|cc|cpp|cxx|h|hpp|m|mm|go|rs|py|rb|php|exs?|java|kt|scala|groovy|cs|swift|dart|[cm]?[jt]sx?):\d+))";
  static const RE2 line_start(R"((?m)^\s*(?:\S*[/\\])?)" + file_and_line + "(?::|$)");
  static const RE2 frame(R"(^\s*at ([^(]*?)\(?(?:[^\s()]*[/\\])?)" + file_and_line);
  static const RE2 library(
      R"(node_modules|node:|^(?:[\w.]+/+)?(?:java|jdk|sun|org\.(?:junit|testng|opentest4j|hamcrest|assertj))\.)");
  std::string place;
  if (RE2::PartialMatch(text.substr(text.size() - std::min<size_t>(text.size(), 1000)), last_line, &place))
    return place;
  text = text.substr(0, kLongestSearch);
  if (RE2::PartialMatch(text, line_start, &place)) return place;
  std::string first_own;
  for (const std::string_view line : split(text, '\n')) {
    std::string function;
    if (!RE2::PartialMatch(line, frame, &function, &place)) continue;
    if (!class_name.empty() && function.find(class_name) != std::string::npos) return place;
    if (first_own.empty() && !RE2::PartialMatch(function, library) && !RE2::PartialMatch(line, library))
      first_own = place;
  }
  return first_own;
}

}  // namespace flakecast::reports
