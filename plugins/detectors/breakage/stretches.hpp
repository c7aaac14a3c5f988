#pragma once

#include <flakecast/plugin.hpp>
#include <flakecast/queries.hpp>
#include <vector>

namespace flakecast::breakage {

/// The revisions over which one test, or one job on its platforms, was broken on one branch.
struct Stretch {
  uint32_t line = 0;
  TestId test = kNone;              ///< under its first name
  std::string name;                 ///< the test's present one
  std::vector<RecordId> reds;       ///< ascending by revision
  std::vector<uint32_t> revisions;  ///< ascending
  double weight = 0;                ///< the sum over its revisions of how sure it is that the trunk was to blame
  RecordId last_good = kNone;       ///< the last pass on the trunk before it
  RecordId fixed_by = kNone;        ///< the pass that ended it
};

/// What each of its reds said.
std::vector<FailureText> texts_of(const History& history, const Stretch& stretch);

/// Every such stretch, the longest first.
std::vector<Stretch> find_stretches(const History& history);

}  // namespace flakecast::breakage
