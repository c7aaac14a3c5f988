#include "row.hpp"

#include <flakecast/text.hpp>
#include <unordered_set>

namespace flakecast::records {
namespace {

template <class Read>
void naming_column(const Column& column, Read read) {
  try {
    read();
  } catch (const Error& error) {
    throw Error("{}: {}", column.name, error.what());
  }
}

uint32_t parse_small_count(std::string_view cell) {
  const int64_t count = parse_count(cell);
  if (count > INT32_MAX) throw Error("{} is too large", count);
  return count;
}

Outcome outcome_of_flag(std::string_view cell) {
  if (const std::optional<Outcome> word = parse_outcome(cell)) return *word;
  return parse_flag(cell) ? outcome::pass : outcome::fail;
}

/// A record while its cells are being read.
struct Draft {
  Record record{};
  std::vector<Label> labels{};
  std::vector<Label> context{};
  bool waits = false;
};

void read_cell(const Row& row, const Column& column, DateReader& dates, TableBuilder& names, Draft& draft) {
  const std::string_view cell = row.cells[column.cell];
  Record& record = draft.record;
  switch (column.meaning) {
    case Meaning::text:
      record.*kTextFields[column.field].member = names.name(cell);
      break;
    case Meaning::id:
      record.*kTextFields[column.field].member = names.name(parse_id(cell));
      break;
    case Meaning::number:
      record.*kNumberFields[column.field].member = parse_count(cell);
      break;
    case Meaning::time: {
      const std::optional<Time> time = dates.read(cell);
      record.*kTimeFields[column.field].member = time.value_or(0);
      draft.waits |= !time;
      break;
    }
    case Meaning::attempt:
      record.attempt = parse_small_count(cell);
      break;
    case Meaning::publishes:
      record.publishes = parse_flag(cell);
      break;
    case Meaning::job_outcome:
    case Meaning::outcome:
      if (!record.outcome) record.outcome = parse_outcome_cell(cell);
      break;
    case Meaning::passed:
      if (!record.outcome) record.outcome = outcome_of_flag(cell);
      break;
    case Meaning::run_outcome:
      record.run_outcome = parse_outcome_cell(cell);
      break;
    case Meaning::label:
      draft.labels.push_back({names.name(column.key), names.name(cell)});
      break;
    case Meaning::context:
      draft.context.push_back({names.name(column.key), names.name(cell)});
      break;
    case Meaning::message:
      record.message = names.name(cell);
      break;
    case Meaning::duration:
      record.duration_s = parse_seconds(cell, row.columns.decimal_comma()) * column.seconds;
      break;
    default:
      break;
  }
}

}  // namespace

std::optional<Record> read_record(const Row& row, DateReader& dates, TableBuilder& names) {
  Draft draft;
  for (const Column& column : row.names_test() ? row.columns.about_job() : row.columns.all()) {
    if (row.cells[column.cell].empty()) continue;
    naming_column(column, [&] { read_cell(row, column, dates, names, draft); });
  }
  if (draft.waits) return std::nullopt;
  draft.record.labels = names.labels(std::move(draft.labels));
  draft.record.context = names.labels(std::move(draft.context));
  return draft.record;
}

Try read_try(const Row& row, TableBuilder& names) {
  Try test;
  std::string_view name;
  std::string_view class_name;
  std::string_view variant;
  std::string_view file;
  for (const Column& column : row.columns.about_test()) {
    const std::string_view cell = row.cells[column.cell];
    if (cell.empty()) continue;
    naming_column(column, [&] {
      switch (column.meaning) {
        case Meaning::test:
          name = cell;
          break;
        case Meaning::test_class:
          class_name = cell;
          break;
        case Meaning::variant:
          variant = cell;
          break;
        case Meaning::file:
          file = cell;
          break;
        case Meaning::try_number:
          test.number = parse_small_count(cell);
          break;
        case Meaning::outcome:
        case Meaning::test_outcome:
          set_outcome(test, cell);
          break;
        case Meaning::passed:
          if (!test.result.outcome) set_outcome(test, to_string(outcome_of_flag(cell)));
          break;
        case Meaning::message:
        case Meaning::test_message:
          test.result.message = names.name(cell);
          break;
        case Meaning::duration:
        case Meaning::test_duration:
          test.result.duration_s = parse_seconds(cell, row.columns.decimal_comma()) * column.seconds;
          break;
        default:
          break;
      }
    });
  }
  test.result.test = name.starts_with(class_name) ? names.test(name, variant, file)
                                                  : names.test(fmt::format("{}.{}", class_name, name), variant, file);
  return test;
}

void set_outcome(Try& test, std::string_view word) {
  if (word == "pass" || word == "passed") {
    test.result.outcome = outcome::pass;
    return;
  }
  if (const std::optional<Outcome> known = parse_outcome(word)) {
    const bool stands = *known == outcome::pass || *known == outcome::fail || *known == outcome::unknown;
    test.result.outcome = stands ? *known : outcome::skipped;
    return;
  }
  const std::string lower = to_lower(word);
  if (lower != "flaky" && lower != "rerun") {
    throw Error("\"{}\" is no outcome of a test; use pass, fail or skip", shorten(word, 60));
  }
  test.result.outcome = outcome::fail;
  test.then_passed = lower == "flaky";
}

Outcome outcome_from_tests(std::span<const Result> results) {
  std::unordered_set<TestId> failing;
  bool any_ran = false;
  for (const Result& result : results) {
    any_ran |= result.outcome != outcome::skipped;
    if (result.outcome == outcome::fail) {
      failing.insert(result.test);
    } else if (!failing.empty()) {
      failing.erase(result.test);
    }
  }
  return !failing.empty() ? outcome::fail : any_ran ? outcome::pass : outcome::unknown;
}

}  // namespace flakecast::records
