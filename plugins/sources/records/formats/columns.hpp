#pragma once

#include <flakecast/csv.hpp>

namespace flakecast::records {

/// What a column of a table, or a key of a JSON object, holds.
enum class Meaning {
  // Of the record. The first four are a member from kTextFields, kNumberFields or kTimeFields.
  text,
  id,
  number,
  time,
  attempt,
  publishes,
  job_outcome,
  run_outcome,
  label,
  context,
  // Of the test in a row that names one, unless another column says so; otherwise of the record.
  outcome,
  passed,
  message,
  duration,
  // Of the test.
  test,
  test_class,
  variant,
  file,
  try_number,
  test_outcome,
  test_message,
  test_duration,
  tests,
};

struct Column {
  size_t cell = 0;  ///< its place in the row
  std::string name{};
  Meaning meaning = Meaning::text;
  size_t field = 0;    ///< the index into the table of fields that the meaning names
  std::string key{};   ///< of a label
  double seconds = 1;  ///< the unit of a duration
};

/// The columns of one header that are understood. Where several mean the same, the best-known name counts.
class Columns {
 public:
  /// `decimal_comma` says how to read a duration of "1,234".
  explicit Columns(Cells names, bool decimal_comma = false);

  const std::vector<Column>& all() const { return columns_; }
  /// How they divide in a row that names a test.
  const std::vector<Column>& about_test() const { return about_test_; }
  const std::vector<Column>& about_job() const { return about_job_; }
  /// Null if there is none.
  const Column* find(Meaning meaning) const {
    const size_t place = places_[static_cast<size_t>(meaning)];
    return place ? &columns_[place - 1] : nullptr;
  }
  /// The column that says how a row went, or null.
  const Column* outcome() const;
  bool decimal_comma() const { return decimal_comma_; }

  /// True if there is enough to tell that the rows are CI history: what ran, and how it went.
  bool describe_records() const;

 private:
  std::vector<Column> columns_, about_test_, about_job_;
  std::array<size_t, static_cast<size_t>(Meaning::tests) + 1> places_{};  ///< by meaning, counted from 1
  bool decimal_comma_;
};

}  // namespace flakecast::records
