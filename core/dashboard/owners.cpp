#include <algorithm>

#include "dashboard/views.hpp"

namespace flakecast::dashboard {
namespace {

/// What one owner has.
struct Holdings {
  std::vector<Time> ages;    ///< of the open flakes
  std::vector<Time> fixes;   ///< how long each fixed flake took
  uint32_t open_flakes = 0;  ///< also those that have no time
  uint32_t fixed = 0;
  uint32_t other_open = 0;
  std::set<RecordId> reds;  ///< of all the flakes

  void add_flake(const model::ReportedFinding& finding, bool is_open, Time now) {
    const bool is_fixed = !is_open && finding.resolution == Resolution::fixed;
    open_flakes += is_open;
    fixed += is_fixed;
    if (is_open && finding.first_seen) ages.push_back(now - finding.first_seen);
    if (is_fixed && finding.first_seen) fixes.push_back(finding.ended_at - finding.first_seen);
  }
};

void put_median(report::Json& object, const char* key, std::vector<Time> seconds) {
  if (seconds.empty()) return;
  std::ranges::sort(seconds);
  object[key] = (seconds[(seconds.size() - 1) / 2] + seconds[seconds.size() / 2]) / 2;
}

report::Json holdings_json(const History& history, std::string_view owner, const Holdings& holdings) {
  report::Json object{
      {"owner", owner},
      {"open_flakes", holdings.open_flakes},
      {"fixed_flakes", holdings.fixed},
      {"other_open", holdings.other_open},
      {"cost", report::cost_json(model::cost_of({holdings.reds.begin(), holdings.reds.end()}, history))}};
  put_median(object, "median_age_s", holdings.ages);
  put_median(object, "median_fix_s", holdings.fixes);
  if (!holdings.ages.empty()) object["oldest_age_s"] = std::ranges::max(holdings.ages);
  return object;
}

}  // namespace

report::Json owners_view(const Snapshot& snapshot, const Filter& filter) {
  const History& history = snapshot.history();
  const model::Texts nobody{std::string(kNoOwner)};
  std::map<std::string, Holdings> by_owner;
  for (const model::ReportedFinding& finding : snapshot.analysis().findings) {
    if (!filter.has(finding)) continue;
    const model::Incident* incident = snapshot.incident(finding.id);
    const bool is_open = incident ? !incident->is_over() : !finding.resolved;
    for (const std::string& owner : finding.owners.empty() ? nobody : finding.owners) {
      if (!filter.has_owner(owner)) continue;
      Holdings& holdings = by_owner[owner];
      if (finding.role != Role::flakiness) {
        holdings.other_open += is_open;
        continue;
      }
      holdings.add_flake(finding, is_open, history.now());
      std::ranges::copy_if(finding.records, std::inserter(holdings.reds, holdings.reds.end()),
                           [&](RecordId id) { return filter.has_job(id); });
    }
  }
  std::vector<report::Json> list;
  list.reserve(by_owner.size());
  for (const auto& [owner, holdings] : by_owner) list.push_back(holdings_json(history, owner, holdings));
  std::ranges::stable_sort(list, std::greater(), [](const report::Json& row) { return row.value("open_flakes", 0); });
  return {{"owners", list}};
}

}  // namespace flakecast::dashboard
