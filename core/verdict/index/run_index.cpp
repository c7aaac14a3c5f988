#include "verdict/index/run_index.hpp"

namespace flakecast::verdict::index {

RunIndex::RunIndex(const History& history, const Parameters& parameters)
    : history_(history),
      each_side_(parameters.count("limits.reds_each_side"_p)),
      reds_of_run_(history.runs().size()),
      reds_of_revision_(history.revisions().size()) {
  for (RecordId id = 0; id < history.records().size(); ++id) {
    if (!is_red(history.record(id))) continue;
    reds_of_run_[history.links(id).run].push_back(id);
    reds_of_revision_[history.links(id).revision].push_back(id);
  }
  for (const Run& run : history.runs()) {
    const RecordId first = history.records_of(run).front();
    if (run.created_at) runs_of_lane_[lane_of(history, first)].emplace_back(run.created_at, first);
  }
  for (auto& entry : runs_of_lane_) std::ranges::sort(entry.second);
}

std::span<const RecordId> RunIndex::nearest(std::span<const RecordId> reds, RecordId id) const {
  if (reds.size() <= each_side_) return reds;
  const size_t own = std::ranges::lower_bound(reds, id) - reds.begin();
  const size_t first = own - std::min(own, each_side_);
  return reds.subspan(first, std::min(reds.size(), own + each_side_ + 1) - first);
}

std::span<const RunIndex::Creation> RunIndex::runs_of_lane(RecordId id) const {
  const auto lane = runs_of_lane_.find(lane_of(history_, id));
  return lane == runs_of_lane_.end() ? std::span<const Creation>() : lane->second;
}

}  // namespace flakecast::verdict::index
