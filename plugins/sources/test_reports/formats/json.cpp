#include "formats/json.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <flakecast/json_mending.hpp>
#include <flakecast/limits.hpp>
#include <flakecast/text.hpp>

#include "formats/readers.hpp"

namespace flakecast::reports {

std::string_view from_json_start(std::string_view text) {
  static const RE2 before(R"(\A((?:[^{\[<\s].*\n|\s*\n){0,10}?\s*)[{\[])", RE2::Latin1);
  re2::StringPiece skipped;
  return RE2::PartialMatch(text.substr(0, 4096), before, &skipped) ? text.substr(skipped.size()) : std::string_view();
}

Json parse_json(std::string_view text, uint64_t line) try {
  // The parser's own callback would make it quadratic in the length of a list.
  const JsonSize size = measure_json(text);
  if (size.depth > kDeepestNesting)
    throw BadReport(line, fmt::format("it is nested deeper than the limit of {}", kDeepestNesting));
  if (size.values > kMostJsonValues)
    throw BadReport(line, fmt::format("it has more than the limit of {} values", with_commas(kMostJsonValues)));
  return text.find("\\u") == std::string_view::npos ? Json::parse(text) : Json::parse(mended_json(text));
} catch (const Json::parse_error& error) {
  const std::string_view before = text.substr(0, error.byte ? error.byte - 1 : 0);
  throw BadReport(line + std::ranges::count(before, '\n'), "the report is cut short or damaged: this is no JSON");
} catch (const Json::out_of_range&) {
  throw BadReport(line, "the report is damaged: a number in it is out of range");
}

Json parse_document(std::string_view text) {
  const std::string_view json = from_json_start(text);
  const std::string_view before = text.substr(0, text.size() - json.size());
  const size_t end = json.rfind('}');
  return parse_json(end == std::string_view::npos ? json : json.substr(0, end + 1),
                    1 + std::ranges::count(before, '\n'));
}

const Json& member(const Json& object, const char* key) {
  static const Json absent;
  const auto found = object.find(key);
  return found == object.end() ? absent : *found;
}

std::string text_at(const Json& object, const char* key) {
  const Json& value = member(object, key);
  return value.is_string() ? value.get<std::string>() : "";
}

double number_at(const Json& object, const char* key) {
  const Json& value = member(object, key);
  return std::clamp(value.is_number() ? value.get<double>() : parse_seconds(text_at(object, key)), 0.0, 1e14);
}

const Json::array_t& list_at(const Json& object, const char* key) {
  static const Json::array_t none;
  const Json& value = member(object, key);
  return value.is_array() ? value.get_ref<const Json::array_t&>() : none;
}

const Json::array_t& required_list(const Json& object, const char* key) {
  if (!member(object, key).is_array()) throw BadReport(0, fmt::format(R"(it has no list "{}")", key));
  return list_at(object, key);
}

BadReport unknown_status(std::string_view test, std::string_view status) {
  return {0, fmt::format(R"(the test "{}" has the unknown status "{}")", shorten(test, 200), shorten(status, 50))};
}

}  // namespace flakecast::reports
