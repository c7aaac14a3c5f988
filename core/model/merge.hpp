// The one place where copies of a record become one.
#pragma once

#include <span>
#include <vector>

#include "model/translator.hpp"

namespace flakecast::model {

/// A record in the target's indices, and its original in the table that it came from.
struct Copy {
  Record fields;
  const Record* original;
  int standing = 0;  ///< from standing_of
};

/// How much a record's outcome counts against that of another copy.
int standing_of(const Table& table, const Record& record);

/// Sorts the copies so that those of one record adjoin, the most trusted first, and returns each record's stretch.
/// The higher standing wins, then the later finish.
std::vector<std::span<Copy>> group_copies(std::vector<Copy>& copies);

/// Each field from the most trusted copy that knows it.
Record merge_fields(std::span<const Copy> copies, TableBuilder& into);

/// Every try of every test that any copy lists, ascending by test.
std::vector<Result> merge_tests(std::span<const Copy> copies, const Table& from, Translator& translator);

/// The copies' orders, one after another from the longest, with each test once. It lacks the tests of a copy that has
/// no order.
std::vector<TestId> merge_orders(std::span<const Copy> copies, Translator& translator);

}  // namespace flakecast::model
