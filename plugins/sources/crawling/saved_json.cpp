#include "saved_json.hpp"

#include <flakecast/limits.hpp>
#include <flakecast/text.hpp>
#include <sstream>

namespace flakecast::crawling {
namespace {

constexpr size_t kLargestSavedFile = size_t{256} << 20;
constexpr int kDeepestSavedValue = 100;

/// nlohmann::json copies and prints by recursion.
void check_depth(const Json& value, int depth) {
  if (!value.is_structured()) return;
  if (depth > kDeepestSavedValue) throw Error("it is nested deeper than the limit of {} levels", kDeepestSavedValue);
  for (const Json& inner : value) check_depth(inner, depth + 1);
}

void visit_objects(Json& value, const std::function<void(Json&)>& visit) {
  if (value.is_object()) {
    visit(value);
  } else if (value.is_array()) {
    for (Json& item : value) visit_objects(item, visit);
  } else {
    throw Error("there is a {} where a run or a job should be", value.type_name());
  }
}

}  // namespace

bool starts_like_json(const Input& input) {
  const std::string_view head = input.is_address() ? "" : trim(input.head());
  return head.starts_with('{') || head.starts_with('[');
}

void visit_saved_objects(const Input& input, const Host& host, const std::function<void(Json&)>& visit) {
  std::istringstream text(input.read_all(kLargestSavedFile));
  size_t start = 0;
  const auto report = [&](size_t offset, std::string_view reason) {
    host.problem(1 + std::ranges::count(text.view().substr(0, offset), '\n'), reason);
  };
  try {
    if (measure_json(text.view()).values > kMostJsonValues)
      throw Error("a list or object in it has more than {} values, which is the limit", with_commas(kMostJsonValues));
    while ((text >> std::ws).good()) {
      start = text.tellg();
      Json value;
      text >> value;
      check_depth(value, 0);
      visit_objects(value, visit);
    }
  } catch (const Json::parse_error& error) {
    report(start + error.byte - 1,
           start + error.byte > text.view().size() ? "the JSON is cut short" : "this is no valid JSON");
  } catch (const Json::exception& error) {
    report(start, fmt::format("a field is not as the service describes it: {}", error.what()));
  } catch (const Error& error) {
    report(start, error.what());
  }
}

}  // namespace flakecast::crawling
