#pragma once

#include <flakecast/history.hpp>

#include "report/json_text.hpp"

namespace flakecast::dashboard {

/// A stretch of a history, in equal steps. It has none if no record has a time.
class TimeAxis {
 public:
  /// The last 90 days at most. Takes the shortest round step that needs no more than `most` of them.
  TimeAxis(const History& history, size_t most);
  static TimeAxis daily(const History& history);
  /// As `daily`, but reaches back to `earliest` with longer steps. 0 is no time.
  static TimeAxis reaching(const History& history, Time earliest);
  /// From a little before `first` to a little after `last`. 0 is no time.
  static TimeAxis around(const History& history, Time first, Time last);

  size_t size() const { return size_; }
  /// Nothing if the time is off the axis.
  std::optional<size_t> step_of(Time time) const;
  /// How many of the records finished in each step.
  std::vector<uint32_t> count(const History& history, std::span<const RecordId> records) const;
  report::Json json() const;

 private:
  TimeAxis(Time first, Time last, size_t most, int64_t least_step);

  Time start_ = 0;
  int64_t step_ = 0;
  size_t size_ = 0;
};

/// When the first record that has a time finished; 0 if none has.
Time first_time(const History& history);

}  // namespace flakecast::dashboard
