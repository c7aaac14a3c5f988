// A history repeats a few texts millions of times, so each is encoded once and the lines are put together from those.
#include <fmt/compile.h>

#include <algorithm>
#include <flakecast/records_json.hpp>
#include <flakecast/time.hpp>
#include <nlohmann/json.hpp>

namespace flakecast {

RecordEncoder::RecordEncoder(const Table& table, Tests tests)
    : table_(table), tests_(tests), quoted_(table.raw().names.count) {}

const std::string& RecordEncoder::quoted(Name name) {
  if (quoted_[name].empty())
    quoted_[name] = nlohmann::json(table_.text(name)).dump(-1, ' ', true, nlohmann::json::error_handler_t::replace);
  return quoted_[name];
}

std::string& RecordEncoder::next() { return line_.back() == '{' || line_.back() == '[' ? line_ : line_ += ','; }
std::string& RecordEncoder::start(std::string_view key) { return (next() += '"').append(key).append("\":"); }

void RecordEncoder::put_word(std::string_view key, std::string_view word) { (start(key) += '"').append(word) += '"'; }

void RecordEncoder::put_name(std::string_view key, Name name) {
  if (name) start(key) += quoted(name);
}

template <class Number>
void RecordEncoder::put_number(std::string_view key, Number number) {
  if (number > 0) fmt::format_to(std::back_inserter(start(key)), FMT_COMPILE("{}"), number);
}

void RecordEncoder::put_labels(std::string_view key, uint32_t set) {
  if (table_.labels(set).empty()) return;
  start(key) += '{';
  for (const Label& label : table_.labels(set)) (next().append(quoted(label.key)) += ':') += quoted(label.value);
  line_ += '}';
}

void RecordEncoder::put_try(const Result& result) {
  const Test& test = table_.tests()[result.test];
  next() += '{';
  start("name") += quoted(test.name);
  put_name("variant", test.variant);
  put_word("outcome", result.outcome == outcome::skipped ? "skip" : to_string(result.outcome));
  put_number("duration_s", result.duration_s);
  put_name("message", result.message);
  put_name("location", result.location);
  put_name("file", test.file);
  line_ += '}';
}

void RecordEncoder::put_test(const Record& record, TestId test) {
  const Array<Result> tries = table_.tries(record, test);
  for (const Result& result : tries) put_try(result);
  if (!tries.empty() || tests_ == Tests::eventful) return;
  const Array<TestId> roster = table_.roster(record);
  const Array<float> durations = table_.durations(record);
  put_try({test, outcome::pass, 0,
           durations.empty() ? 0 : durations[std::ranges::lower_bound(roster, test) - roster.begin()]});
}

void RecordEncoder::put_tests(const Record& record) {
  if (tests_ == Tests::all ? table_.roster(record).empty() : table_.results(record).empty()) return;
  start("tests") += '[';
  if (record.order && !std::ranges::equal(table_.run_order(record), table_.roster(record))) {
    for (const TestId test : table_.run_order(record)) put_test(record, test);
  } else {
    const Array<TestId> roster = table_.roster(record);
    const Array<Result> results = table_.results(record);
    const Array<float> durations = table_.durations(record);
    for (uint32_t position = 0, result = 0; position < roster.size(); ++position) {
      const uint32_t first = result;
      while (result < results.size() && results[result].test == roster[position]) put_try(results[result++]);
      if (result == first && tests_ == Tests::all)
        put_try({roster[position], outcome::pass, 0, durations.empty() ? 0 : durations[position]});
    }
  }
  line_ += ']';
}

void RecordEncoder::put_steps(const Record& record) {
  if (!record.steps.count) return;
  start("steps") += '[';
  for (const JobStep& step : table_.steps(record)) {
    next() += '{';
    start("name") += quoted(step.name);
    if (step.outcome != outcome::unknown) put_word("outcome", to_string(step.outcome));
    put_number("duration_s", step.duration_s);
    line_ += '}';
  }
  line_ += ']';
}

const std::string& RecordEncoder::line(const Record& record, std::string_view more) {
  line_.assign(1, '{');
  for (const auto& [key, member] : kTextFields) put_name(key, record.*member);
  put_number("attempt", record.attempt);
  for (const auto& [key, member] : kNumberFields) put_number(key, record.*member);
  for (const auto& [key, member] : kTimeFields) {
    if (record.*member) put_word(key, format_time(record.*member));
  }
  put_number("duration_s", record.duration_s);
  put_word("outcome", to_string(record.outcome));
  if (record.run_outcome != outcome::unknown) put_word("run_outcome", to_string(record.run_outcome));
  if (record.publishes) start("publishes") += "true";
  put_labels("labels", record.labels);
  put_labels("context", record.context);
  put_steps(record);
  put_tests(record);
  if (!more.empty()) next() += more;
  return line_ += "}\n";
}

}  // namespace flakecast
