#include "dashboard/run_index.hpp"

#include <algorithm>
#include <numeric>

namespace flakecast::dashboard {

RunIndex::RunIndex(const History& history) : history_(history), newest_first_(history.runs().size()) {
  std::iota(newest_first_.begin(), newest_first_.end(), 0);
  std::ranges::sort(newest_first_, std::greater(),
                    [&](uint32_t run) { return history.records_of(history.runs()[run]).back(); });
  for (const uint32_t run : newest_first_) {
    by_id_.emplace(history.record(first_of(run)).run_id, run);
    if (is_on_trunk(history, first_of(run))) continue;
    uint32_t& newest = newest_in_lane_.try_emplace(lane_of(history, first_of(run)), run).first->second;
    if (history.runs()[run].created_at > history.runs()[newest].created_at) newest = run;
  }
}

std::vector<uint32_t> RunIndex::with_id(std::string_view id) const {
  std::vector<uint32_t> runs;
  const Name name = history_.find_name(id);
  for (auto [at, end] = by_id_.equal_range(name); name && at != end; ++at) runs.push_back(at->second);
  return runs;
}

uint32_t RunIndex::newer_than(uint32_t run) const {
  if (is_on_trunk(history_, first_of(run))) return kNone;
  const uint32_t newest = newest_in_lane_.at(lane_of(history_, first_of(run)));
  return history_.runs()[newest].created_at > history_.runs()[run].created_at ? newest : kNone;
}

}  // namespace flakecast::dashboard
