#include "model/batch_check.hpp"

#include <algorithm>
#include <flakecast/error.hpp>

namespace flakecast::model {
namespace {

void check_index(uint32_t index, const fc_array& array, std::string_view what) {
  if (index >= array.count) throw Error("it emitted a batch in which the index of a {} is out of range", what);
}

void check_range(fc_range range, const fc_array& array, std::string_view what) {
  if (uint64_t{range.first} + range.count > array.count) {
    throw Error("it emitted a batch in which a range of {} is out of range", what);
  }
}

void check_record(const Table& batch, const Record& record) {
  const fc_table& raw = batch.raw();
  for (const auto& field : kTextFields) check_index(record.*field.member, raw.names, "name");
  check_index(record.labels, raw.label_sets, "label set");
  check_index(record.context, raw.label_sets, "label set");
  check_index(record.roster, raw.rosters, "roster");
  check_range(record.results, raw.results, "results");
  check_range(record.durations, raw.durations, "durations");
  check_range(record.steps, raw.steps, "steps");
  if (record.order) check_index(record.order, raw.orders, "order");
  if (record.durations.count && record.durations.count != batch.roster(record).size()) {
    throw Error("it emitted a record whose durations do not match its roster");
  }
  if (static_cast<uint32_t>(record.outcome) > FC_RUNNING || static_cast<uint32_t>(record.run_outcome) > FC_RUNNING) {
    throw Error("it emitted a record whose outcome is no fc_outcome");
  }
}

}  // namespace

void check_batch(const Table& batch) {
  const fc_table& raw = batch.raw();
  for (const Label& label : Array<Label>(raw.labels)) check_index(std::max(label.key, label.value), raw.names, "name");
  for (const fc_range set : Array<fc_range>(raw.label_sets)) check_range(set, raw.labels, "labels");
  for (const Test& test : batch.tests()) check_index(std::max({test.name, test.variant, test.file}), raw.names, "name");
  for (const TestId test : Array<TestId>(raw.roster_tests)) check_index(test, raw.tests, "test");
  for (const fc_range roster : Array<fc_range>(raw.rosters)) check_range(roster, raw.roster_tests, "tests");
  for (const Result& result : Array<Result>(raw.results)) {
    check_index(result.test, raw.tests, "test");
    check_index(std::max(result.message, result.location), raw.names, "name");
    if (result.outcome != outcome::pass && result.outcome != outcome::fail && result.outcome != outcome::skipped) {
      throw Error("it emitted a test result that is no pass, failure or skip");
    }
  }
  for (const TestId test : Array<TestId>(raw.order_tests)) check_index(test, raw.tests, "test");
  for (const fc_range order : Array<fc_range>(raw.orders)) check_range(order, raw.order_tests, "tests");
  for (const JobStep& step : Array<JobStep>(raw.steps)) {
    check_index(step.name, raw.names, "name");
    if (static_cast<uint32_t>(step.outcome) > FC_RUNNING)
      throw Error("it emitted a step whose outcome is no fc_outcome");
  }
  for (const Record& record : batch.records()) check_record(batch, record);
}

}  // namespace flakecast::model
