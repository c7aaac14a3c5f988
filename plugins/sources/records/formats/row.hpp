// Turns the cells of one row into a record and a test result. Errors name the column.
#pragma once

#include <flakecast/cells.hpp>

#include "columns.hpp"

namespace flakecast::records {

/// One row of a table, or one JSON object with its values as text.
struct Row {
  uint64_t line;
  const Columns& columns;
  Cells cells;

  /// Empty if there is no such column.
  std::string_view cell(Meaning meaning) const {
    const Column* column = columns.find(meaning);
    return column ? cells[column->cell] : std::string_view();
  }
  bool names_test() const { return !cell(Meaning::test).empty(); }
};

/// One try of one test, as a flat row gives it.
struct Try {
  Result result{};
  uint32_t number = 0;
  bool then_passed = false;  ///< the outcome was "flaky": this failure, and then a pass
};

/// Nothing if a date in the row has to wait for the rest of the file.
std::optional<Record> read_record(const Row& row, DateReader& dates, TableBuilder& names);
/// For a row that names a test.
Try read_try(const Row& row, TableBuilder& names);

/// Sets the outcome of a try from a runner's word for it.
void set_outcome(Try& test, std::string_view word);
/// Appends the results that the try stands for: none if its outcome is unknown.
inline void append_results(const Try& test, std::vector<Result>& results) {
  if (test.result.outcome != outcome::unknown) results.push_back(test.result);
  if (test.then_passed) results.push_back({test.result.test, outcome::pass, 0, 0});
}
/// For a job that states no outcome: a failure if the last try of any test is one.
Outcome outcome_from_tests(std::span<const Result> results);

}  // namespace flakecast::records
