#pragma once

#include <flakecast/table_builder.hpp>
#include <mutex>

#include "model/diagnostics.hpp"

namespace flakecast::model {

/// The stretch of time to keep. A bound of 0 is open, and a record with no time is always inside.
struct Window {
  Time since = 0;
  Time until = 0;

  bool holds(Time time) const { return time == 0 || (time >= since && (until == 0 || time <= until)); }
};

/// Gathers batches of records into one table in the host's order (see fc_table), with copies merged.
/// The result depends on neither the order of the batches nor how often one is repeated. Its secrets are masked.
class Collector {
 public:
  /// Safe to call from any thread. Throws Error, and keeps nothing of the batch, if an index in it is out of range.
  void add(const Table& unchecked);

  bool has_any_in(Window window) const;

  /// Adds to `notes` where a merge hid the failure of what looks like another job: one with other labels or component.
  TableBuilder finish(Window window = {}, std::vector<Problem>* notes = nullptr) const;
  /// The same, with what the records of a run tell of each other. It is for judging and showing, and not for storing.
  TableBuilder history(Window window = {}, std::vector<Problem>* notes = nullptr) const;
  /// The same in half the memory. It leaves this empty.
  TableBuilder take_history(Window window = {}, std::vector<Problem>* notes = nullptr);

 private:
  std::mutex mutex_;
  TableBuilder copies_;
};

}  // namespace flakecast::model
