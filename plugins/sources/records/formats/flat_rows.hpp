#pragma once

#include <map>

#include "row.hpp"

namespace flakecast::records {

/// Gathers rows of one test each into records. The result depends on neither their order nor their repetition.
class FlatRows {
 public:
  /// What the names of every record and try must come from.
  TableBuilder& names() { return batch_; }

  /// Finds the record that a row with these fields belongs to, and adds what the row knows of it.
  uint32_t record_for(const Record& fields);
  void add(uint32_t record, const Try& test, Time time) { tries_[record].push_back({test, time}); }

  /// Ends the gathering.
  const TableBuilder& finish();

 private:
  struct TimedTry {
    Try test;
    Time time;
  };
  using Identity = std::array<int64_t, 14>;

  static Identity identity_of(const Record& record);
  void absorb(Record& into, const Record& row);
  uint32_t united(uint32_t labels, uint32_t others);
  std::vector<Result> in_order(std::vector<TimedTry> tries) const;

  TableBuilder batch_;
  std::map<Identity, uint32_t> by_identity_;
  std::vector<Record> records_;
  std::vector<std::vector<TimedTry>> tries_;
};

}  // namespace flakecast::records
