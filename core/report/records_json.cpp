// A history repeats a few texts millions of times, so each is encoded once and the lines are put together from those.
#include <fmt/compile.h>

#include <flakecast/time.hpp>
#include <ostream>

#include "report/json.hpp"
#include "report/json_text.hpp"

namespace flakecast {
namespace {

class RecordEncoder {
 public:
  explicit RecordEncoder(const Table& table) : table_(table), quoted_(table.raw().names.count) {}

  /// Valid until the next call.
  const std::string& line(const Record& record) {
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
    put_tests(record);
    return line_ += "}\n";
  }

 private:
  const std::string& quoted(Name name) {
    if (quoted_[name].empty()) quoted_[name] = json_text(table_.text(name));
    return quoted_[name];
  }

  std::string& next() { return line_.back() == '{' || line_.back() == '[' ? line_ : line_ += ','; }
  std::string& start(std::string_view key) { return (next() += '"').append(key).append("\":"); }

  void put_word(std::string_view key, std::string_view word) { (start(key) += '"').append(word) += '"'; }

  void put_name(std::string_view key, Name name) {
    if (name) start(key) += quoted(name);
  }

  template <class Number>
  void put_number(std::string_view key, Number number) {
    if (number > 0) fmt::format_to(std::back_inserter(start(key)), FMT_COMPILE("{}"), number);
  }

  void put_labels(std::string_view key, uint32_t set) {
    if (table_.labels(set).empty()) return;
    start(key) += '{';
    for (const Label& label : table_.labels(set)) (next().append(quoted(label.key)) += ':') += quoted(label.value);
    line_ += '}';
  }

  void put_try(const Result& result) {
    const Test& test = table_.tests()[result.test];
    next() += '{';
    start("name") += quoted(test.name);
    put_name("variant", test.variant);
    put_word("outcome", result.outcome == outcome::skipped ? "skip" : to_string(result.outcome));
    put_number("duration_s", result.duration_s);
    put_name("message", result.message);
    put_name("file", test.file);
    line_ += '}';
  }

  void put_tests(const Record& record) {
    const Array<TestId> roster = table_.roster(record);
    if (roster.empty()) return;
    const Array<float> durations = table_.durations(record);
    const Array<Result> results = table_.results(record);
    start("tests") += '[';
    for (uint32_t position = 0, result = 0; position < roster.size(); ++position) {
      const uint32_t first = result;
      while (result < results.size() && results[result].test == roster[position]) put_try(results[result++]);
      if (result == first) put_try({roster[position], outcome::pass, 0, durations.empty() ? 0 : durations[position]});
    }
    line_ += ']';
  }

  const Table& table_;
  std::vector<std::string> quoted_;  ///< by name; empty until it is needed
  std::string line_;
};

}  // namespace

void write_records_json(std::ostream& out, const Table& table) {
  RecordEncoder encoder(table);
  for (const Record& record : table.records()) out << encoder.line(record);
}

}  // namespace flakecast
