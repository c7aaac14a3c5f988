// Tests and rosters are stored once, under a hash of their content. Roster 0 is the empty one, and has no row.
// The order in which a roster's tests ran is a row of the same table, which refers to that roster.
#pragma once

#include <deque>
#include <flakecast/table_builder.hpp>
#include <unordered_map>
#include <unordered_set>

#include "store/connection.hpp"

namespace flakecast::store {

/// Stores the rosters of one table, within one transaction.
class RosterWriter {
 public:
  RosterWriter(Connection& connection, const Table& table) : connection_(connection), table_(table) {}

  /// The id of the record's order, or of its roster if it has none. What is new is stored.
  int64_t store(const Record& record);

 private:
  std::string test_body(TestId test) const;
  int64_t store_roster(const Record& record);

  Connection& connection_;
  Table table_;
  std::unordered_map<uint32_t, int64_t> roster_ids_{{0, 0}};
  std::unordered_map<uint32_t, int64_t> order_ids_;
  std::unordered_map<TestId, int64_t> test_ids_;
};

/// Loads stored rosters into one table.
class RosterReader {
 public:
  struct Roster {
    uint32_t index = 0;  ///< in the table
    uint32_t order = 0;  ///< likewise
    std::span<const TestId> tests{};
  };

  RosterReader(Connection& connection, TableBuilder& into) : connection_(connection), into_(into) {}

  const Roster& load(int64_t id);

 private:
  TestId load_test(int64_t id);
  Roster decode(std::string_view body);

  Connection& connection_;
  TableBuilder& into_;
  std::unordered_map<int64_t, Roster> rosters_{{0, {}}};
  std::deque<std::vector<TestId>> lists_;
  std::unordered_map<int64_t, TestId> tests_;
};

/// The rosters that list a test with a secret in its name, variant or file.
std::unordered_set<int64_t> rosters_with_secrets(Connection& connection);

/// Deletes the orders, rosters and tests that no record lists any more.
void forget_unused_rosters(Connection& connection);

}  // namespace flakecast::store
