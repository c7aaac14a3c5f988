#include <algorithm>

#include "dashboard/views.hpp"
#include "report/advice_json.hpp"

namespace flakecast::dashboard {
namespace {

report::Json run_state_json(const History& history, uint32_t run) {
  report::Json object = report::run_facts_json(history, run);
  object["state"] = advice::state_of_run(history, run);
  return object;
}

void put_newer_run(report::Json& object, const Snapshot& snapshot, uint32_t run) {
  if (const uint32_t newer = snapshot.runs().newer_than(run); newer != kNone)
    object["newer"] = run_state_json(snapshot.history(), newer);
}

}  // namespace

bool has_red_in(const History& history, const Filter& filter, uint32_t run) {
  return std::ranges::any_of(history.records_of(history.runs()[run]),
                             [&](RecordId id) { return history.verdict_of(id) && filter.has_red(id); });
}

report::Json run_row_json(const Snapshot& snapshot, uint32_t run) {
  const History& history = snapshot.history();
  std::map<std::string_view, uint32_t> verdicts;
  for (const RecordId id : history.records_of(history.runs()[run])) {
    if (const Verdict* verdict = history.verdict_of(id)) ++verdicts[to_string(verdict->cause)];
  }
  report::Json object = run_state_json(history, run);
  object["verdicts"] = verdicts;
  put_newer_run(object, snapshot, run);
  return object;
}

report::Json runs_view(const Snapshot& snapshot, const Filter& filter) {
  constexpr size_t kMostRuns = 500;
  report::Json list = report::Json::array();
  size_t total = 0;
  for (const uint32_t run : snapshot.runs().newest_first()) {
    if (has_red_in(snapshot.history(), filter, run) && ++total <= kMostRuns)
      list.push_back(run_row_json(snapshot, run));
  }
  return {{"total", total}, {"runs", std::move(list)}};
}

report::Json run_view(const Snapshot& snapshot, std::string_view repo, std::string_view id) {
  const History& history = snapshot.history();
  std::map<std::string_view, uint32_t> by_repo;
  for (const uint32_t run : snapshot.runs().with_id(id))
    by_repo.emplace(history.text(advice::last_record(history, run).repo), run);
  const auto shown = repo.empty() ? by_repo.begin() : by_repo.find(repo);
  if (shown == by_repo.end()) return nullptr;
  report::Json object = report::Json::parse(report::explanation_json(snapshot.analysis(), {.runs = {shown->second}}));
  put_newer_run(object, snapshot, shown->second);
  put_marks(object, snapshot, shown->first, [&](const marks::Mark& mark) { return mark.run == id; });
  // Only whoever named no repository has to choose among them all.
  constexpr size_t kMostNamesakes = 20;
  for (size_t listed = 0; const auto& [other, run] : by_repo) {
    if (other != shown->first && (repo.empty() || listed++ < kMostNamesakes))
      object["namesakes"].push_back(run_state_json(history, run));
  }
  if (!repo.empty() && by_repo.size() > kMostNamesakes + 1)
    object["more_namesakes"] = by_repo.size() - kMostNamesakes - 1;
  object["state"] = advice::state_of_run(history, shown->second);
  return object;
}

}  // namespace flakecast::dashboard
