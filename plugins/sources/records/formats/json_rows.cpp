#include "json_rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <flakecast/json_mending.hpp>
#include <flakecast/text.hpp>

namespace flakecast::records {
namespace {

namespace dom = simdjson::dom;

static_assert(BlockReader::kPadding >= simdjson::SIMDJSON_PADDING);

float bounded_seconds(double seconds) { return static_cast<float>(std::clamp(seconds, 0.0, 1e12)); }

/// The records format's own spelling of a key in a test.
std::string_view test_key(std::string_view key) {
  const std::string plain = column_key(key);
  if (plain == "name" || plain == "test" || plain == "testname") return "name";
  if (plain == "outcome" || plain == "status" || plain == "result") return "outcome";
  if (plain == "durations" || plain == "duration") return "duration_s";
  for (const std::string_view known : {"message", "variant", "file", "location"}) {
    if (plain == known) return known;
  }
  return {};
}

/// The members of a test, as text.
struct TestMembers {
  std::string_view name, outcome, duration_s, message, variant, file, location;

  std::string_view* find(std::string_view key) {
    if (key == "name") return &name;
    if (key == "outcome") return &outcome;
    if (key == "duration_s") return &duration_s;
    if (key == "message") return &message;
    if (key == "variant") return &variant;
    if (key == "location") return &location;
    return key == "file" ? &file : nullptr;
  }
};

}  // namespace

bool JsonRows::add(const JsonText& object) try {
  dom::element root;
  simdjson::error_code error =
      parser_.parse(object.text.data(), object.text.size(), /*realloc_if_needed=*/false).get(root);
  if (error) {
    const std::string mended = mended_json(object.text);
    error = parser_.parse(mended).get(root);
  }
  if (error) {
    throw Error("it is not valid JSON: {}", simdjson::error_message(error));
  }
  if (!root.is_object()) throw Error("it is no JSON object");
  flatten(root);
  const Row row{object.line, columns(), cells_};
  for (const Column& column : row.columns.all()) {
    // Other tools use the looser names for other things, so only the format's own are held to their type.
    const bool is_own = column.meaning == Meaning::outcome || column.name == "job" || column.name == "run_id";
    if (is_own && std::ranges::count(nested_cells_, column.cell)) {
      throw Error("{}: it must be text or a number", column.name);
    }
  }
  if (!assembler_.add(row, results_, thread_state_, steps_)) return false;
  for (const std::string& reason : bad_tests_) host_.problem(object.line, reason);
  return true;
} catch (const Error& error) {
  host_.problem(object.line, error.what());
  return true;
}

void JsonRows::flatten(dom::object object) {
  keys_.clear();
  cells_.clear();
  nested_cells_.clear();
  numbers_.clear();
  results_.clear();
  steps_.clear();
  bad_tests_.clear();
  for (const auto [key, value] : object) {
    if (value.is_object() && (column_key(key) == "labels" || column_key(key) == "context")) {
      for (const auto [name, label] : dom::object(value)) add_cell(key, name, label);
      continue;
    }
    add_cell({}, key, value);
    if (value.is_array() && column_key(key) == "tests") {
      read_tests(value);
    } else if (value.is_array() && key == "steps") {
      read_steps(value);
    } else if (key == "tests" && !value.is_null()) {
      bad_tests_.emplace_back("tests: it must be an array");
    }
  }
}

void JsonRows::add_cell(std::string_view group, std::string_view key, dom::element value) {
  if (!group.empty()) keys_.append(group) += '.';
  keys_.append(key.substr(0, key.find('\0'))) += '\0';
  const std::optional<std::string_view> text = as_text(value);
  if (!text) nested_cells_.push_back(cells_.size());
  cells_.push_back(text.value_or(""));
}

const Columns& JsonRows::columns() {
  if (const auto found = columns_by_keys_.find(keys_); found != columns_by_keys_.end()) return found->second;
  return columns_by_keys_.try_emplace(keys_, split(keys_, '\0')).first->second;
}

void JsonRows::read_tests(dom::array tests) {
  size_t number = 0;
  for (const dom::element test : tests) {
    ++number;
    if (read_plain_pass(test)) continue;
    try {
      read_test(test);
    } catch (const Error& error) {
      bad_tests_.push_back(fmt::format("test {}: {}", number, error.what()));
    }
  }
}

/// Nearly all of a large history is {"name": …, "outcome": "pass"}, with or without a duration. False for any other.
[[gnu::flatten]] bool JsonRows::read_plain_pass(dom::element test) {
  dom::object object;
  if (test.get(object)) return false;
  std::string_view name;
  bool passed = false;
  double seconds = 0;
  for (const auto [key, value] : object) {
    std::string_view word;
    if (key == "name" && value.get(name) == simdjson::SUCCESS) continue;
    if (key == "duration_s" && value.get(seconds) == simdjson::SUCCESS) continue;
    passed = key == "outcome" && value.get(word) == simdjson::SUCCESS && word == "pass";
    if (!passed) return false;
  }
  if (!passed || name.empty()) return false;
  Result& result = results_.emplace_back();
  result.test = thread_state_.batch.test(name);
  result.outcome = outcome::pass;
  result.duration_s = bounded_seconds(seconds);
  return true;
}

void JsonRows::read_test(dom::element test) {
  dom::object object;
  if (test.get(object)) throw Error("it is no JSON object");
  TestMembers members;
  Try read;
  for (const auto [key, value] : object) {
    std::string_view* member = members.find(key);
    if (!member) {
      member = members.find(test_key(key));
      if (!member || !member->empty()) continue;
    }
    if (value.get(*member) == simdjson::SUCCESS) continue;
    if (member == &members.duration_s && value.is_number()) {
      read.result.duration_s = bounded_seconds(double{value});
    } else if (member != &members.location) {  // other tools have an object of this name
      *member = text_in(key, value);
    }
  }
  if (members.name.empty()) throw Error("it has no name");
  set_outcome(read, members.outcome);
  if (!members.duration_s.empty()) read.result.duration_s = parse_seconds(members.duration_s);
  if (!members.message.empty()) read.result.message = thread_state_.batch.name(members.message);
  if (read.result.outcome == outcome::fail) read.result.location = thread_state_.batch.name(members.location);
  read.result.test = thread_state_.batch.test(members.name, members.variant, members.file);
  append_results(read, results_);
}

/// Other tools have steps of other shapes, so what is not understood is passed over.
void JsonRows::read_steps(dom::array steps) {
  for (const dom::element step : steps) {
    std::string_view name;
    std::string_view word;
    double seconds = 0;
    if (step["name"].get(name) || name.empty()) continue;
    const Outcome ending =
        step["outcome"].get(word) ? outcome::unknown : parse_outcome(word).value_or(outcome::unknown);
    if (step["duration_s"].get(seconds)) seconds = 0;
    steps_.push_back({thread_state_.batch.name(name), ending, bounded_seconds(seconds)});
  }
}

std::optional<std::string_view> JsonRows::as_text(dom::element value) {
  switch (value.type()) {
    case dom::element_type::STRING:
      return std::string_view{value};
    case dom::element_type::INT64:
      return numbers_.emplace_back(fmt::to_string(int64_t{value}));
    case dom::element_type::UINT64:
      return numbers_.emplace_back(fmt::to_string(uint64_t{value}));
    case dom::element_type::DOUBLE:
      return numbers_.emplace_back(fmt::to_string(double{value}));
    case dom::element_type::BOOL:
      return bool{value} ? "true" : "false";
    case dom::element_type::NULL_VALUE:
      return "";
    default:
      return std::nullopt;
  }
}

std::string_view JsonRows::text_in(std::string_view key, dom::element value) {
  if (const std::optional<std::string_view> text = as_text(value)) return *text;
  throw Error("{}: it must be text or a number", key);
}

}  // namespace flakecast::records
