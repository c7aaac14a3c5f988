#pragma once

#include <deque>

#include "flat_rows.hpp"

namespace flakecast::records {

/// Makes records of the rows of one file, whatever its format.
///
/// Some rows can be read only at the end: one with an ambiguous date needs the other dates, and one with neither id
/// nor time needs its place among its like. `add` returns false for those. The caller keeps them, calls
/// `begin_second_pass`, and adds them again on one thread, in the order of their lines.
class Assembler {
 public:
  /// What one thread has gathered.
  struct ThreadState {
    /// The record of the last flat row. Most rows repeat its cells, which then need no reading.
    struct LastRecord {
      const Columns* columns = nullptr;
      std::vector<std::pair<size_t, std::string>> cells;
      uint32_t index = 0;
      Time time = 0;
    };

    TableBuilder batch;
    FlatRows flat;
    LastRecord last;
  };

  Assembler(const Input& input, const Host& host, DateOrder order);

  /// One for each thread that is worth starting for this file.
  std::deque<ThreadState>& thread_states() { return thread_states_; }

  /// `tests` and `steps` are those that the row lists, with names from the thread's batch. Throws Error if the row
  /// cannot be read.
  bool add(const Row& row, std::span<const Result> tests, ThreadState& thread_state,
           std::span<const JobStep> steps = {});
  void begin_second_pass() { dates_.settle(); }
  /// Emits what the threads have left.
  void finish();

 private:
  bool add_flat(const Row& row, ThreadState& thread_state);
  /// Gives a run to a record with neither id nor time: the nth such row of a job or test is in the nth run.
  void number_run(Record& record, const Try* test, TableBuilder& names);

  const Host& host_;
  DateReader dates_;
  std::deque<ThreadState> thread_states_;
  std::string file_hash_;
  std::map<std::string, uint32_t> occurrences_;
  std::map<std::pair<std::string, uint32_t>, size_t> numbered_runs_;
};

}  // namespace flakecast::records
