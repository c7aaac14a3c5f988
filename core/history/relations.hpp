#pragma once

#include <flakecast/history.hpp>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace flakecast::history {

/// Whether what is said of a record may draw on the records that finished after it.
enum class Mode { hindsight, blind };

struct HistorySettings {
  std::string trunk{};  ///< the default branch; empty to work it out
  Mode mode = Mode::hindsight;
};

/// The arrays of fc_history that say how records relate. What they say of a record is drawn from that record and
/// earlier ones alone, except that hindsight works out the default branch, the shards and the renames from them all.
struct Relations {
  std::vector<Links> links;
  std::vector<RecordId> members;
  std::vector<Series> series;
  std::vector<Run> runs;
  std::vector<Revision> revisions;
  std::vector<Sequence> sequences;
  std::vector<Job> jobs;
  std::vector<JobRun> job_runs;
  std::vector<TestAlias> test_aliases;
  std::vector<std::unique_ptr<std::string>> job_names;  ///< that the sharded jobs point to

  /// Lists in `members` the records that link to each of the groups, which have none yet.
  template <class Group>
  void gather(std::vector<Group>& groups, uint32_t Links::* link) {
    for (const Links& of_record : links) ++groups[of_record.*link].records.count;
    uint32_t next = members.size();
    for (Group& group : groups) {
      group.records.first = next;
      next += std::exchange(group.records.count, 0);
    }
    members.resize(next);
    for (RecordId id = 0; id < links.size(); ++id) {
      fc_range& range = groups[links[id].*link].records;
      members[range.first + range.count++] = id;
    }
  }

  /// With no verdicts yet.
  fc_history view(const fc_table& table) const;
};

/// The table must be in the host's order.
Relations relate(const Table& table, const HistorySettings& settings);

}  // namespace flakecast::history
