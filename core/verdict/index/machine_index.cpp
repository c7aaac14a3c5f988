#include "verdict/index/machine_index.hpp"

#include "history/numbering.hpp"

namespace flakecast::verdict::index {
namespace {

using MachineKey = std::optional<history::Numbering<4>::Key>;

std::array<MachineKey, kScopes> machine_keys(const History& history, RecordId id) {
  const Record& r = history.record(id);
  // Where no pool is named, a repository's jobs on one platform stand in for it.
  const MachineKey pool = r.pool ? MachineKey({kPool, r.pool, 0, 0}) : MachineKey({kPool, 0, r.repo, r.labels});
  if (!r.runner) return {pool};
  return {pool, MachineKey({kRunner, r.runner, 0, 0}),
          MachineKey({kRunnerAtJob, r.runner, history.job_run_of(id).job, 0})};
}

}  // namespace

MachineIndex::MachineIndex(const History& whole) {
  history::Numbering<4> numbers;
  std::vector<Scope> scopes;  // by machine
  std::unordered_map<Name, uint32_t> reds_in_repo;
  for (RecordId id = 0; id < whole.records().size(); ++id) {
    if (whole.links(id).verdict == kNone) continue;
    const Name repo = whole.record(id).repo;
    Placement& red = placements_.emplace_back(
        Placement{repo, reds_in_repo[repo]++, whole.revision_of(id).change, whole.links(id).run, {}, {}});
    const auto keys = machine_keys(whole, id);
    for (const Scope scope : {kPool, kRunner, kRunnerAtJob}) {
      const MachineKey& key = keys[scope];
      red.machines[scope] = key ? numbers.number(*key).first : kNone;
      if (red.machines[scope] == scopes.size()) scopes.push_back(scope);
    }
  }
  starts_.resize(scopes.size());
  for (RecordId id = 0; id < whole.records().size(); ++id) {
    const Record& record = whole.record(id);
    if (!is_decided(record) && !is_red(record)) continue;
    for (const MachineKey& key : machine_keys(whole, id)) {
      if (const uint32_t number = key ? numbers.find(*key) : kNone; number != kNone)
        starts_[number].push_back({needed_at(record), id, whole.links(id).verdict});
    }
  }
  for (size_t machine = 0; machine < starts_.size(); ++machine) {
    std::vector<JobStart>& starts = starts_[machine];
    starts.shrink_to_fit();
    std::ranges::stable_sort(starts, {}, &JobStart::time);
    for (uint32_t position = 0; position < starts.size(); ++position) {
      if (starts[position].red != kNone) placements_[starts[position].red].positions[scopes[machine]] = position;
    }
  }
}

}  // namespace flakecast::verdict::index
