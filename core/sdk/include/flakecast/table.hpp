#pragma once

#include <flakecast/array.hpp>
#include <flakecast/record.hpp>
#include <string>

namespace flakecast {

/// A constant view of records in their compact form. It owns nothing, and is cheap to copy.
/// The look-ups rely on the order that the host keeps (see fc_table).
class Table {
 public:
  Table() = default;
  explicit Table(const fc_table& raw) : raw_(raw), records_(raw.records) {}

  const fc_table& raw() const { return raw_; }

  Array<Record> records() const { return records_; }
  const Record& record(RecordId id) const { return records()[id]; }
  Array<Test> tests() const { return Array<Test>(raw_.tests); }

  std::string_view text(Name name) const { return from_abi(Array<fc_str>(raw_.names)[name]); }
  /// The name of a text, or 0 if no record has it.
  Name find_name(std::string_view text) const;

  /// The labels in `set`, which is a record's `labels` or `context`.
  Array<Label> labels(uint32_t set) const {
    return Array<Label>(raw_.labels).slice(Array<fc_range>(raw_.label_sets)[set]);
  }
  /// The value under `key` in the record's labels, or else in its context; 0 if there is none.
  Name label(const Record& record, std::string_view key) const;

  /// Every test that the record lists.
  Array<TestId> roster(const Record& record) const {
    return Array<TestId>(raw_.roster_tests).slice(Array<fc_range>(raw_.rosters)[record.roster]);
  }
  /// Every try of the tests that were not one plain pass.
  Array<Result> results(const Record& record) const { return Array<Result>(raw_.results).slice(record.results); }
  /// Empty, or the seconds that each test of the roster took; 0 is unknown.
  Array<float> durations(const Record& record) const { return Array<float>(raw_.durations).slice(record.durations); }

  /// The tests of the roster in the order in which they ran; empty if that is unknown.
  Array<TestId> run_order(const Record& record) const {
    if (!record.order) return {};
    return Array<TestId>(raw_.order_tests).slice(Array<fc_range>(raw_.orders)[record.order]);
  }
  /// As they ran. A source may leave out those that took no time.
  Array<JobStep> steps(const Record& record) const { return Array<JobStep>(raw_.steps).slice(record.steps); }

  /// The test's tries in this record, in order. Empty if it was one plain pass, or is not listed.
  Array<Result> tries(const Record& record, TestId test) const;
  /// The outcome of the test's last try in this record; `unknown` if it is not listed.
  Outcome outcome_of(const Record& record, TestId test) const;

  /// Calls `visit(tries)` for each test of the record that was not one plain pass.
  template <class Visit>
  void for_each_eventful_test(const Record& record, Visit visit) const {
    const Array<Result> all = results(record);
    for (uint32_t first = 0, end = 0; first < all.size(); first = end) {
      while (end < all.size() && all[end].test == all[first].test) ++end;
      visit(all.slice({first, end - first}));
    }
  }

  /// The test's name, followed by its variant if it has one.
  std::string test_title(TestId test) const;
  /// What to call the record's job in a sentence: its name, or its workflow's, and its component.
  std::string job_title(const Record& record) const;

 private:
  fc_table raw_{};
  Array<Record> records_;  ///< read most often, so checked only once
};

}  // namespace flakecast
