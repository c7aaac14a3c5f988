#include "advice/run_news.hpp"

#include <algorithm>
#include <flakecast/describe.hpp>
#include <set>

#include "advice/lookup.hpp"

namespace flakecast {
namespace {

/// The runs that replace each other.
auto lane_of(const History& history, uint32_t run) {
  const RecordId id = history.records_of(history.runs()[run]).front();
  const Revision& revision = history.revision_of(id);
  const bool on_trunk = revision.place == place::trunk;
  return std::tuple(history.record(id).workflow, on_trunk, on_trunk ? revision.line : revision.change);
}

bool has_red(const History& history, uint32_t run) {
  return std::ranges::any_of(history.records_of(history.runs()[run]),
                             [&](RecordId id) { return is_red(history.record(id)); });
}

bool means_to_ship(const History& history, uint32_t run) {
  return std::ranges::any_of(history.records_of(history.runs()[run]), [&](RecordId id) {
    const Record& record = history.record(id);
    const Verdict* verdict = history.verdict_of(id);
    return record.publishes || history.text(record.event) == "release" ||
           history.text(record.branch).starts_with("refs/tags/") || (verdict && verdict->cause == cause::upload);
  });
}

std::vector<std::string> pools_in_outage(const Judged& judged, const RunStory& story) {
  std::vector<RecordId> reds;
  reds.reserve(story.reds.size());
  for (const RedStory& red : story.reds) reds.push_back(red.verdict->record);
  const std::vector<std::string> own = values_of(judged.history, reds, &Record::pool);
  std::set<std::string> down;
  for (const ReportedFinding& finding : judged.findings) {
    if (finding.kind != "runner_outage" || finding.resolved) continue;
    const bool lists_it = std::ranges::find_first_of(finding.records, reds) != finding.records.end();
    const std::vector<std::string> pools = subject_texts(finding, "pools");
    for (const std::string& pool : pools) {
      if (lists_it || std::ranges::binary_search(own, pool)) down.insert(pool);
    }
    if (lists_it && pools.empty()) down.emplace("unnamed");
  }
  return {down.begin(), down.end()};
}

}  // namespace

std::vector<RunNews> gather_run_news(const Judged& judged, Time since) {
  const History& history = judged.history;
  std::map<decltype(lane_of(history, 0)), Time> newest;
  for (uint32_t run = 0; run < history.runs().size(); ++run) {
    Time& time = newest[lane_of(history, run)];
    time = std::max(time, history.runs()[run].created_at);
  }
  const auto pull_requests = runs_by_pull_request(history);

  std::vector<RunNews> all;
  for (uint32_t run = 0; run < history.runs().size(); ++run) {
    const Record& last = last_record(history, run);
    if (time_of(last) <= since) continue;
    const auto siblings = pull_requests.find({last.repo, last.pr});
    const bool is_pull_request = siblings != pull_requests.end();
    const auto is_ever_red = [&](uint32_t other) { return has_red(history, other); };
    if (is_pull_request ? std::ranges::none_of(siblings->second, is_ever_red) : !is_ever_red(run)) continue;
    RunNews news{tell_runs(judged, {run})};
    if (news.story.unfinished) continue;
    if (is_pull_request) {
      news.pull_request = last.pr;
      news.pull_request_story = tell_runs(judged, latest_runs(history, siblings->second));
    }
    news.superseded = history.runs()[run].created_at < newest.at(lane_of(history, run));
    news.publishes = means_to_ship(history, run);
    news.pools_in_outage = pools_in_outage(judged, news.story);
    all.push_back(std::move(news));
  }
  return all;
}

}  // namespace flakecast
