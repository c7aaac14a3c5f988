#include "flaky_jobs.hpp"

#include <algorithm>
#include <flakecast/describe.hpp>
#include <flakecast/text.hpp>
#include <set>

namespace flakecast::flaky {
namespace {

/// The job's passes and its flakes that no test accounts for, under its present name and its former ones.
std::vector<Trial> trials_of_job(const History& history, uint32_t latest) {
  std::vector<Trial> trials;
  for (uint32_t index = latest; index != kNone; index = history.series()[index].predecessor) {
    for (const RecordId id : history.records_of(history.series()[index])) {
      const Verdict* verdict = history.verdict_of(id);
      if (history.record(id).outcome == outcome::pass) trials.push_back({id});
      if (!verdict || verdict->cause != cause::flaky || verdict->tests.count) continue;
      const bool proven = std::ranges::any_of(history.records_of(history.sequence_of(id)), [&](RecordId other) {
        return history.record(other).outcome == outcome::pass;
      });
      trials.push_back({id, verdict->weights.chance, proven, verdict->text});
    }
  }
  std::ranges::stable_sort(trials, {}, &Trial::record);
  return trials;
}

/// A job that fails only on changes, and never passes on a re-run, may just be catching their authors' mistakes.
bool is_convincing_job(const History& history, const std::vector<Trial>& trials) {
  std::set<uint32_t> proven;
  std::set<uint32_t> on_trunk;
  for (const Trial& trial : trials) {
    if (trial.proven) proven.insert(history.links(trial.record).revision);
    if (trial.flake > 0 && history.revision_of(trial.record).place != place::change)
      on_trunk.insert(history.links(trial.record).revision);
  }
  on_trunk.insert(proven.begin(), proven.end());
  return proven.size() >= 2 || on_trunk.size() >= 3;
}

}  // namespace

PluginInfo FlakyJobs::info() {
  PluginInfo info{"flaky_job", "Jobs that fail by chance with no test to blame", Policy::options()};
  info.options.push_back(
      {"least_rate", OptionType::number, "0.01", "A job that flakes more seldom than this is not reported"});
  return info;
}

void FlakyJobs::detect(const History& history, const Host& host) {
  std::set<uint32_t> renamed;
  for (const Series& series : history.series()) renamed.insert(series.predecessor);
  // Jobs of one family on one platform and pool differ only in a version, and are one problem.
  std::map<std::array<uint32_t, 3>, std::vector<std::pair<uint32_t, FlakeRecord>>> problems;
  for (uint32_t index = 0; index < history.series().size(); ++index) {
    if (renamed.contains(index)) continue;
    std::vector<Trial> trials = trials_of_job(history, index);
    if (!is_convincing_job(history, trials)) continue;
    FlakeRecord record(std::move(trials));
    if (record.rate().probability_above(least_rate_) < 0.9) continue;
    const Record& job = history.record(history.series()[index].first);
    problems[{history.series()[index].family, job.pool, history.label(job, "platform")}].emplace_back(
        index, std::move(record));
  }
  for (const auto& [key, jobs] : problems) {
    const auto& [index, record] =
        *std::ranges::max_element(jobs, {}, [](const auto& entry) { return entry.second.flakes().size(); });
    const Record& job = history.record(history.series()[index].first);
    Finding finding{.kind = "flaky_job", .title = fmt::format("Job {} is flaky", history.job_title(job))};
    for (const auto& entry : jobs) std::ranges::copy(entry.second.records(), std::back_inserter(finding.records));
    const std::vector<std::string> platforms = platforms_of(history, finding.records);
    finding.key = fmt::format("{}\n{}\n{}\n{}", history.text(job.repo), history.text(job.workflow), finding.title,
                              history.text(history.label(job, "platform")));
    finding.subject = {{"job", std::string(history.text(job.job ? job.job : job.workflow))}, {"platforms", platforms}};
    if (job.component) finding.subject["components"] = values_of(history, finding.records, &Record::component);
    record.describe(history, policy_, finding);
    finding.subject["jobs"] = values_of(history, finding.records, &Record::job);
    if (jobs.size() > 1) finding.title += fmt::format(", like {} of its matrix", counted(jobs.size() - 1, "other"));
    finding.advice =
        "Read the logs of a few of these runs for what they share. Test reports would name the test, if it is one.";
    host.emit(finding);
  }
}

}  // namespace flakecast::flaky
