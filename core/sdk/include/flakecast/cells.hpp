// Values as they stand in the cells of a table. Each parser reads an absent value as zero, and throws Error, naming
// the value, if it cannot read it.
#pragma once

#include <atomic>
#include <flakecast/options.hpp>
#include <flakecast/time.hpp>

namespace flakecast {

/// A column's name without what people vary: "Run ID", "run_id" and "runId" all give "runid".
std::string column_key(std::string_view name);

/// True for empty text, and for what programs write in place of nothing: null, NaN, N/A.
bool is_absent(std::string_view cell);
inline constexpr size_t kLongestAbsence = 4;

/// A whole number from 0 up: "1147", "1,147", "1147.0", "#1147".
int64_t parse_count(std::string_view cell);
/// Any text, but a number loses the formatting that a spreadsheet gave it. One that was rounded is an error.
std::string parse_id(std::string_view cell);
/// "0.4", "0,4", "400ms", "1m 30s", "0:01:30". `decimal_comma` says how to read "1,234".
double parse_seconds(std::string_view cell, bool decimal_comma = false);
bool parse_flag(std::string_view cell);
/// Like `parse_outcome`, but throws.
Outcome parse_outcome_cell(std::string_view cell);

/// The option `date_order`, for a source that reads dates.
Option date_order_option();
DateOrder date_order_in(const Options& options);

/// Reads the times of one file, in which a date such as 25/03/2026 tells how to read 01/02/2026.
class DateReader {
 public:
  explicit DateReader(DateOrder stated) : order_(stated) {}

  /// Nothing if the date has two readings: ask again after `settle`. Safe to call from any thread.
  std::optional<Time> read(std::string_view cell);
  /// To be called once every date of the file has been seen. From then on an ambiguous date is an error.
  void settle();
  bool settled() const { return settled_; }

 private:
  DateOrder order_;
  bool settled_ = false;
  std::atomic<bool> saw_day_first_ = false;
  std::atomic<bool> saw_month_first_ = false;
};

}  // namespace flakecast
