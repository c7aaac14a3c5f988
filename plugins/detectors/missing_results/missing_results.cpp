#include <fmt/format.h>

#include <algorithm>
#include <flakecast/describe.hpp>
#include <flakecast/plugin.hpp>
#include <flakecast/queries.hpp>
#include <flakecast/text.hpp>
#include <flakecast/time.hpp>
#include <flakecast/timelines.hpp>
#include <map>
#include <set>
#include <unordered_set>

namespace flakecast::missing_results {
namespace {

/// How many earlier runs show what is usual.
constexpr size_t kUsualRuns = 10;

/// A green run of a job, with all its shards.
struct GreenRun {
  RecordId last;
  double tests;
};

/// Changes may run a subset on purpose, so only the trunk is watched.
std::vector<GreenRun> green_runs_on_trunk(const History& history, const Job& job) {
  std::vector<GreenRun> greens;
  for (const JobRun& run : history.runs_of(job)) {
    const Array<RecordId> shards = history.records_of(run);
    const auto is_own_pass = [&](RecordId id) {
      return history.record(id).outcome == outcome::pass && &history.job_of(id) == &job;
    };
    if (!run.complete || !is_on_trunk(history, shards.back()) || !std::ranges::all_of(shards, is_own_pass)) continue;
    GreenRun& green = greens.emplace_back(GreenRun{shards.back(), 0});
    for (const RecordId id : shards) green.tests += history.roster(history.record(id)).size();
  }
  return greens;
}

/// Tests that were renamed, or moved to another job of the same run, have not gone.
size_t count_gone(const History& history, RecordId before, RecordId after) {
  std::set<TestId> gone;
  for (const RecordId id : history.records_of(history.job_run_of(before))) {
    for (const TestId test : history.roster(history.record(id))) gone.insert(history.original_of(id, test));
  }
  for (const RecordId id : history.records_of(history.run_of(after))) {
    if (history.record(id).labels != history.record(after).labels && &history.job_of(id) != &history.job_of(after))
      continue;
    for (const TestId test : history.roster(history.record(id))) gone.erase(history.original_of(id, test));
  }
  return gone.size();
}

Finding start_finding(const History& history, const Job& job, std::string title, std::vector<RecordId> records) {
  const Record& first = history.record(job.first);
  return {
      .kind = "missing_results",
      .key = fmt::format("{}\n{}\n{}", history.text(first.repo), history.text(first.workflow), job_title(history, job)),
      .title = std::move(title),
      .score = 0.9,
      .subject = {{"job", std::string(from_abi(job.name))}},
      .records = std::move(records)};
}

class MissingResults : public Detector {
 public:
  static PluginInfo info() {
    return {.name = "missing_results",
            .summary = "Tests or jobs that silently stopped running on the trunk",
            .options = {{"least_runs", OptionType::integer, "3", "Green runs in a row that must lack them"},
                        {"least_share", OptionType::number, "0.25", "The share of a job's tests that must have gone"},
                        {"accept_after", OptionType::duration, "14d",
                         "After this long the loss is taken as meant, and is no longer reported"}},
            .roles = {{"missing_results", Role::consequence}}};
  }

  explicit MissingResults(const Options& options)
      : least_runs_(options.integer("least_runs")),
        least_share_(options.number("least_share")),
        accept_after_(options.duration("accept_after")) {}

  void detect(const History& history, const Host& host) override {
    for (const Job& job : history.jobs()) find_lost_tests(history, job, host);
    find_lost_jobs(history, host);
  }

 private:
  bool is_recent(const History& history, RecordId id) const {
    return history.now() - time_of(history.record(id)) <= accept_after_;
  }

  void find_lost_tests(const History& history, const Job& job, const Host& host) const {
    const std::vector<GreenRun> greens = green_runs_on_trunk(history, job);
    double most_since = 0;
    for (size_t end = greens.size(); end > least_runs_ && is_recent(history, greens[end - 1].last); --end) {
      const size_t first = end - 1;
      most_since = std::max(most_since, greens[first].tests);
      const auto earlier = std::span(greens).first(first).last(std::min(first, kUsualRuns));
      const double usual = std::ranges::min(earlier, {}, &GreenRun::tests).tests;
      if (greens.size() - first < least_runs_ || usual == 0 || most_since > (1 - least_share_) * usual) continue;
      const size_t gone = count_gone(history, greens[first - 1].last, greens.back().last);
      if (gone < least_share_ * usual) return;

      std::vector<RecordId> since;
      std::ranges::transform(std::span(greens).subspan(first), std::back_inserter(since), &GreenRun::last);
      Finding finding = start_finding(
          history, job, fmt::format("{} went missing from {}", counted(gone, "test"), job_title(history, job)), since);
      finding.tell(fmt::format("It listed {} or more up to {}, and at most {} in the {} since.", counted(usual, "test"),
                               describe_run(history, greens[first - 1].last), with_commas(most_since),
                               counted(since.size(), "green run")));
      finding.advice = "Check that the tests are still collected, and that their report is still uploaded.";
      host.emit(finding);
      return;
    }
  }

  void find_lost_jobs(const History& history, const Host& host) const {
    // Each workflow's green runs on the trunk, by event, as their last records.
    std::map<std::array<Name, 4>, std::vector<RecordId>> workflows;
    for (const Run& run : history.runs()) {
      const Array<RecordId> records = history.records_of(run);
      const Record& last = history.record(records.back());
      const bool green = std::ranges::all_of(
          records, [&](RecordId id) { return history.record(id).job && history.record(id).outcome == outcome::pass; });
      // A run that may still be going has jobs to come.
      if (green && is_on_trunk(history, records.back()) && history.now() - time_of(last) > 6 * kHour)
        workflows[{last.repo, last.workflow, last.component, last.event}].push_back(records.back());
    }
    for (const uint32_t number : current_jobs(history)) {
      const Job& job = history.jobs()[number];
      const RecordId latest = history.records_of(history.runs_of(job).back()).back();
      const Record& record = history.record(latest);
      const auto found = workflows.find({record.repo, record.workflow, record.component, record.event});
      if (found == workflows.end() || !is_recent(history, latest)) continue;
      const std::vector<RecordId>& runs = found->second;
      const auto is_later = [&](RecordId last) { return last > latest; };
      if (runs.size() < least_runs_ || !std::ranges::all_of(std::span(runs).last(least_runs_), is_later)) continue;
      std::unordered_set<uint32_t> own_runs;
      for (const JobRun& run : history.runs_of(job)) {
        for (const RecordId id : history.records_of(run)) {
          if (&history.job_of(id) == &job) own_runs.insert(history.links(id).run);
        }
      }
      const auto has_job = [&](RecordId last) { return own_runs.contains(history.links(last).run); };
      size_t first = runs.size();
      while (first > 0 && runs[first - 1] > latest && !has_job(runs[first - 1])) --first;
      if (first < kUsualRuns || runs.size() - first < least_runs_ ||
          !std::all_of(runs.begin() + first - kUsualRuns, runs.begin() + first, has_job))
        continue;

      Finding finding = start_finding(history, job, fmt::format("Job {} no longer runs", job_title(history, job)),
                                      {runs.begin() + first, runs.end()});
      finding.severity = Severity::info;
      finding.tell(fmt::format("It was in every green run up to {}, and in none of the {} since.",
                               describe_run(history, latest), with_commas(finding.records.size())));
      finding.advice = "If it was not removed on purpose, check its conditions and the matrix.";
      host.emit(finding);
    }
  }

  size_t least_runs_;
  double least_share_;
  int64_t accept_after_;
};

}  // namespace
}  // namespace flakecast::missing_results

FLAKECAST_PLUGINS(flakecast::missing_results::MissingResults)
