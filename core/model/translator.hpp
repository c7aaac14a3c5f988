#pragma once

#include <flakecast/table_builder.hpp>
#include <map>
#include <vector>

namespace flakecast::model {

/// Carries records from one table into another, turning each index of the first into one of the second.
class Translator {
 public:
  Translator(const Table& from, TableBuilder& into);

  Name name(Name original);
  TestId test(TestId original);
  /// The record's own fields, without its tests.
  Record fields(const Record& original);
  /// Every try that `results` holds, ascending by test.
  std::vector<Result> results(const Record& original);

  /// The tests of the record as they ran; empty if that is unknown.
  std::vector<TestId> run_order(const Record& original);

  /// Adds `fields` to the target with the tests of `original`, which come to ascend by test.
  void add(Record fields, const Record& original);

 private:
  struct Roster {
    uint32_t id = kNone;
    std::vector<uint32_t> origins;  ///< each test's position in the original roster
  };

  uint32_t labels(uint32_t original);
  const Roster& roster(const Record& original);

  /// 0 unless it has each test of the roster, and no other.
  uint32_t order(const Record& original, uint32_t roster);

  Table from_;
  TableBuilder& into_;
  std::vector<Name> names_;
  std::vector<TestId> tests_;
  std::vector<uint32_t> label_sets_;
  std::vector<Roster> rosters_;
  std::map<std::pair<uint32_t, uint32_t>, uint32_t> orders_;  ///< by the original's order and roster
};

}  // namespace flakecast::model
