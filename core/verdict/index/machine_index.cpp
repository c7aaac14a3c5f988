#include "verdict/index/machine_index.hpp"

#include <numeric>

#include "history/numbering.hpp"

namespace flakecast::verdict::index {
namespace {

using MachineKey = history::Numbering<4>::Key;
using Machines = std::array<uint32_t, kScopes>;

/// `number_of` gives kNone for a key that is not wanted.
template <class NumberOf>
Machines machines_of(const History& history, RecordId id, NumberOf number_of) {
  const Record& r = history.record(id);
  // Where no pool is named, a repository's jobs on one platform stand in for it.
  const uint32_t pool = number_of(r.pool ? MachineKey{kPool, r.pool, 0, 0} : MachineKey{kPool, 0, r.repo, r.labels});
  const uint32_t runner = r.runner ? number_of({kRunner, r.runner, 0, 0}) : kNone;
  return {pool, runner, runner == kNone ? kNone : number_of({kRunnerAtJob, r.runner, history.job_run_of(id).job, 0})};
}

}  // namespace

MachineIndex::MachineIndex(const History& whole) {
  history::Numbering<4> numbers;
  std::unordered_map<Name, uint32_t> reds_in_repo;
  for (RecordId id = 0; id < whole.records().size(); ++id) {
    if (whole.links(id).verdict == kNone) continue;
    const Name repo = whole.record(id).repo;
    const Machines machines = machines_of(whole, id, [&](const MachineKey& key) { return numbers.number(key).first; });
    placements_.push_back(
        {repo, reds_in_repo[repo]++, whole.revision_of(id).change, whole.links(id).run, machines, {}});
  }
  std::vector<Machines> used(whole.records().size(), {kNone, kNone, kNone});
  for (RecordId id = 0; id < used.size(); ++id) {
    if (const uint32_t red = whole.links(id).verdict; red != kNone) {
      used[id] = placements_[red].machines;
    } else if (is_decided(whole.record(id))) {
      used[id] = machines_of(whole, id, [&](const MachineKey& key) { return numbers.find(key); });
    }
  }
  list_starts(whole, used, numbers.size());
  sort_starts();
}

void MachineIndex::list_starts(const History& whole, std::span<const Machines> used, size_t machines) {
  first_start_.resize(machines + 1);
  for (const Machines& of_record : used) {
    for (const uint32_t machine : of_record) {
      if (machine != kNone) ++first_start_[machine + 1];
    }
  }
  std::partial_sum(first_start_.begin(), first_start_.end(), first_start_.begin());
  starts_.resize(first_start_.back());
  std::vector<uint32_t> next = first_start_;
  for (RecordId id = 0; id < used.size(); ++id) {
    for (const uint32_t machine : used[id]) {
      if (machine != kNone) starts_[next[machine]++] = {needed_at(whole.record(id)), id, whole.links(id).verdict};
    }
  }
}

void MachineIndex::sort_starts() {
  first_finished_.assign(starts_.size() / kBlock + 1, kNone);
  for (uint32_t machine = 0; machine < size(); ++machine) {
    const uint32_t first = first_start_[machine];
    const uint32_t end = first_start_[machine + 1];
    if (end - first > 1) std::ranges::stable_sort(std::span(starts_).subspan(first, end - first), {}, &JobStart::time);
    for (uint32_t at = first; at < end; ++at) {
      first_finished_[at / kBlock] = std::min(first_finished_[at / kBlock], starts_[at].record);
      if (starts_[at].red == kNone) continue;
      Placement& red = placements_[starts_[at].red];
      red.positions[std::ranges::find(red.machines, machine) - red.machines.begin()] = at - first;
    }
  }
}

}  // namespace flakecast::verdict::index
