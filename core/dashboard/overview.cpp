#include <flakecast/describe.hpp>
#include <flakecast/stats.hpp>
#include <ranges>

#include "dashboard/time_axis.hpp"
#include "dashboard/views.hpp"

namespace flakecast::dashboard {
namespace {

/// A job that failed of itself, through no fault of the change. One that was stopped, or fell with another, is not.
bool is_noise(Cause of) {
  return of == cause::flaky || of == cause::infra || of == cause::inherited || of == cause::upload;
}

/// The jobs that finished in a stretch of time.
struct Period {
  uint32_t jobs = 0;
  std::vector<RecordId> noise;

  stats::Interval noise_rate() const { return stats::Beta().after(noise.size(), jobs - noise.size()).interval(); }
  report::Json json(const History& history) const {
    return {{"jobs", jobs}, {"noise", report::cost_json(model::cost_of(noise, history))}};
  }
};

bool has_result(const Record& record) { return is_decided(record) || is_red(record); }

Period period_between(const History& history, const Filter& filter, Time after, Time until) {
  Period period;
  for (RecordId id = 0; id < history.records().size(); ++id) {
    const Record& record = history.record(id);
    if (time_of(record) <= after || time_of(record) > until || !has_result(record) || !filter.has_job(id)) continue;
    ++period.jobs;
    if (const Verdict* verdict = history.verdict_of(id); verdict && is_noise(verdict->cause) && filter.has_red(id))
      period.noise.push_back(id);
  }
  return period;
}

std::string_view direction_of(const Period& before, const Period& recent) {
  constexpr uint32_t kLeastJobs = 20;
  if (std::min(before.jobs, recent.jobs) < kLeastJobs) return "unknown";
  // Reds come in bunches, which makes the intervals too narrow on their own.
  constexpr double kMargin = 1.1;
  if (recent.noise_rate().high * kMargin < before.noise_rate().low) return "better";
  return recent.noise_rate().low > before.noise_rate().high * kMargin ? "worse" : "steady";
}

/// The last week against the one before, or the halves of a shorter history.
report::Json trend_json(const History& history, const Filter& filter) {
  const Time now = history.now();
  const int64_t days = std::clamp<int64_t>((now - first_time(history) + kDay) / (2 * kDay), 1, 7);
  const Period recent = period_between(history, filter, now - days * kDay, now);
  const Period before = period_between(history, filter, now - 2 * days * kDay, now - days * kDay);
  return {{"days", days},
          {"direction", direction_of(before, recent)},
          {"recent", recent.json(history)},
          {"before", before.json(history)}};
}

void put_causes(report::Json& object, const History& history, const Filter& filter, const TimeAxis& days) {
  std::array<std::vector<RecordId>, kCauseNames.size()> reds;
  for (const Verdict& verdict : history.verdicts()) {
    if (filter.has_red(verdict.record)) reds[verdict.cause].push_back(verdict.record);
  }
  report::Json& causes = object["causes"] = report::Json::array();
  for (size_t of = 0; of < reds.size(); ++of) {
    if (reds[of].empty()) continue;
    causes.push_back({{"verdict", kCauseNames[of]},
                      {"noise", is_noise(static_cast<Cause>(of))},
                      {"cost", report::cost_json(model::cost_of(reds[of], history))},
                      {"counts", days.count(history, reds[of])}});
  }
}

std::vector<uint32_t> count_jobs(const History& history, const Filter& filter, const TimeAxis& days) {
  std::vector<RecordId> jobs;
  for (RecordId id = 0; id < history.records().size(); ++id) {
    if (has_result(history.record(id)) && filter.has_job(id)) jobs.push_back(id);
  }
  return days.count(history, jobs);
}

/// Moves each brief whose reds belong to another of these into that one's `explains`.
std::vector<report::Json> folded_briefs(std::vector<report::Json> briefs) {
  std::map<std::string, report::Json*> roots;
  for (report::Json& brief : briefs) {
    if (!brief.contains("explained_by")) roots[brief.at("id").get<std::string>()] = &brief;
  }
  const auto root_of = [&](const report::Json& brief) { return roots.find(brief.value("explained_by", "")); };
  for (const report::Json& brief : briefs) {
    if (const auto root = root_of(brief); root != roots.end())
      (*root->second)["explains"].push_back(report::Json{{"id", brief.at("id")}, {"title", brief.at("title")}});
  }
  std::erase_if(briefs, [&](const report::Json& brief) { return root_of(brief) != roots.end(); });
  return briefs;
}

void put_incidents(report::Json& object, const Snapshot& snapshot, const Filter& filter) {
  constexpr size_t kMostShown = 6;
  std::vector<report::Json> briefs = all_briefs(snapshot, filter);
  for (const std::string_view severity : kSeverityNames) object["open"][severity] = 0;
  std::vector<report::Json> gravest;
  for (const report::Json& brief : briefs) {
    if (brief.at("status") != "open") break;
    report::Json& count = object["open"][brief.at("severity").get<std::string>()];
    count = count.get<int>() + 1;
    gravest.push_back(brief);
  }
  gravest = folded_briefs(std::move(gravest));
  gravest.resize(std::min(gravest.size(), kMostShown));
  object["gravest"] = gravest;
  briefs = folded_briefs(std::move(briefs));
  const auto cost = [](const report::Json& brief) {
    const report::Json spent = brief.value("cost", report::Json::object());
    return std::pair(spent.value("runner_minutes", 0.0), spent.value("reds", 0));
  };
  std::erase_if(briefs, [&](const report::Json& brief) { return cost(brief).second == 0; });
  std::ranges::stable_sort(briefs, std::greater(), cost);
  briefs.resize(std::min(briefs.size(), kMostShown));
  object["costliest"] = briefs;
}

/// Sets `newest_job_at`, and the same for each repository in `newest_jobs`.
void put_newest_jobs(report::Json& object, const History& history) {
  std::map<Name, Time> newest;
  for (const Record& record : history.records()) newest[record.repo] = std::max(newest[record.repo], time_of(record));
  report::Json& list = object["newest_jobs"] = report::Json::array();
  for (const auto& [repo, time] : newest) {
    if (time) list.push_back({{"repo", history.text(repo)}, {"at", format_time(time)}});
  }
  if (!newest.empty()) report::put_time(object, "newest_job_at", std::ranges::max(newest | std::views::values));
}

}  // namespace

report::Json summary_view(const Snapshot& snapshot) {
  constexpr size_t kMostProblems = 20;
  const History& history = snapshot.history();
  std::set<std::string_view> repos;
  for (const Series& series : history.series()) repos.insert(history.text(history.record(series.first).repo));
  report::Json object{{"repos", repos}, {"runs", history.runs().size()}, {"jobs", history.records().size()}};
  model::Texts owners;
  for (const model::ReportedFinding& finding : snapshot.analysis().findings)
    owners.insert(finding.owners.begin(), finding.owners.end());
  object["owners"] = owners;
  put_newest_jobs(object, history);
  report::put_time(object, "since", first_time(history));
  report::put_time(object, "as_of", history.now());
  report::put_time(object, "window_start", snapshot.window_start());
  if (snapshot.older_records()) object["older_records"] = snapshot.older_records();
  report::Json& problems = object["problems"] = report::Json::array();
  for (const model::Problem& problem : snapshot.diagnostics().problems | std::views::take(kMostProblems))
    problems.push_back(to_string(problem));
  return object;
}

report::Json overview_view(const Snapshot& snapshot, const Filter& filter) {
  const History& history = snapshot.history();
  const TimeAxis days = TimeAxis::daily(history);
  report::Json object{
      {"axis", days.json()}, {"jobs", count_jobs(history, filter, days)}, {"trend", trend_json(history, filter)}};
  put_causes(object, history, filter, days);
  put_incidents(object, snapshot, filter);
  return object;
}

}  // namespace flakecast::dashboard
