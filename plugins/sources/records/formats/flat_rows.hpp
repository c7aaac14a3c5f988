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
  void add(uint32_t record, const Try& test, Time time);
  /// Takes over what another thread has gathered.
  void take(FlatRows other);

  /// Ends the gathering.
  const TableBuilder& finish();

 private:
  struct TimedTry {
    Try test;
    Time time;
  };
  /// The rows of one record. Nearly all are plain passes with one time, and those take eight bytes each.
  struct Rows {
    struct Entry {
      TestId test;
      float duration_s;
    };
    std::vector<Entry> entries;
    std::vector<std::pair<uint32_t, Try>> unusual;  ///< by position in `entries`
    std::vector<std::pair<uint32_t, Time>> times;   ///< each holds from that position on

    template <class Visit>
    void for_each(Visit visit) const;
  };
  using Identity = std::array<int64_t, 14>;

  static Identity identity_of(const Record& record);
  void absorb(Record& into, const Record& row);
  uint32_t united(uint32_t labels, uint32_t others);
  Record adopted(Record record, const Table& from);
  void sort_tries(std::vector<TimedTry>& tries) const;

  TableBuilder batch_;
  std::map<Identity, uint32_t> by_identity_;
  std::vector<Record> records_;
  std::vector<Rows> rows_;
};

}  // namespace flakecast::records
