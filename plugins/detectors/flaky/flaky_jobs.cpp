#include "flaky_jobs.hpp"

#include <algorithm>
#include <flakecast/describe.hpp>
#include <flakecast/queries.hpp>
#include <flakecast/text.hpp>
#include <set>

namespace flakecast::flaky {
namespace {

/// The job's passes, and its flakes that no test accounts for.
std::vector<Trial> own_trials(const History& history, std::vector<Trial> trials) {
  std::erase_if(trials, [&](const Trial& trial) {
    return trial.failed && (!trial.is_flake() || history.verdict_of(trial.record)->tests.count > 0);
  });
  return trials;
}

std::vector<PassOrFlake> passes_and_flakes(const History& history, std::span<const Trial> trials) {
  std::vector<PassOrFlake> kept;
  for (const Trial& trial : trials) {
    kept.push_back(
        trial.failed ? PassOrFlake{trial.record, trial.p_chance, passed_on_same_code(history, trial.record), trial.text}
                     : PassOrFlake{trial.record});
  }
  return kept;
}

/// Every shard that flaked in those runs.
std::vector<RecordId> flaked_shards(const History& history, const FlakeRecord& record) {
  std::vector<RecordId> reds;
  for (const PassOrFlake& flake : record.flakes()) {
    std::ranges::copy_if(
        history.records_of(history.job_run_of(flake.record)), std::back_inserter(reds),
        [&](RecordId id) { return history.verdict_of(id) && history.verdict_of(id)->cause == cause::flaky; });
  }
  return reds;
}

struct FlakyJob {
  uint32_t job;
  Tally tally;
  FlakeRecord record;
  std::vector<FlakeCause> causes;
};

std::string describe_failing_step(const History& history, const FlakeRecord& record) {
  std::vector<Name> steps;
  steps.reserve(record.flakes().size());
  for (const PassOrFlake& flake : record.flakes()) steps.push_back(history.record(flake.record).step);
  return describe_places(history, "in the step", steps);
}

/// A job that fails only on changes, and never passes on a re-run, may just be catching their authors' mistakes.
bool is_convincing_job(const History& history, const std::vector<PassOrFlake>& trials) {
  std::set<uint32_t> proven;
  std::set<uint32_t> on_trunk;
  for (const PassOrFlake& trial : trials) {
    if (trial.proven) proven.insert(history.links(trial.record).revision);
    if (trial.flake > 0 && history.revision_of(trial.record).place != place::change)
      on_trunk.insert(history.links(trial.record).revision);
  }
  on_trunk.insert(proven.begin(), proven.end());
  return proven.size() >= 2 || on_trunk.size() >= 3;
}

}  // namespace

PluginInfo FlakyJobs::info() {
  PluginInfo info{"flaky_job",
                  "Jobs that fail by chance with no test to blame",
                  Policy::options(),
                  {},
                  {{"flaky_job", Role::flakiness}}};
  info.options.push_back(
      {"least_rate", OptionType::number, "0.01", "A job that flakes more seldom than this is not reported"});
  return info;
}

void FlakyJobs::detect(const History& history, const Host& host) {
  // Jobs of one family on one platform and pool differ only in a version, and are one problem.
  std::map<std::array<uint32_t, 3>, std::vector<FlakyJob>> problems;
  for (const uint32_t number : current_jobs(history)) {
    const std::vector<Trial> trials = job_trials(history, number);
    const std::vector<Trial> own = own_trials(history, trials);
    std::vector<PassOrFlake> kept = passes_and_flakes(history, own);
    if (!is_convincing_job(history, kept)) continue;
    const FailingConditions conditions(history, std::nullopt, own);
    for (size_t at = 0; at < own.size(); ++at) kept[at].counts = conditions.held_in(own[at]);
    FlakeRecord record(std::move(kept));
    if (record.rate().probability_above(least_rate_) < 0.9) continue;
    const Record& job = history.record(history.jobs()[number].first);
    problems[{history.jobs()[number].family, job.pool, history.label(job, "platform")}].push_back(
        {number, Tally(trials), std::move(record), conditions.causes()});
  }

  for (const auto& [key, jobs] : problems) {
    const FlakyJob& lead =
        *std::ranges::max_element(jobs, {}, [](const FlakyJob& each) { return each.record.flakes().size(); });
    const Job& whole = history.jobs()[lead.job];
    const Record& job = history.record(whole.first);
    Finding finding{.kind = "flaky_job", .title = fmt::format("Job {} is flaky", job_title(history, whole))};
    for (const FlakyJob& each : jobs)
      std::ranges::copy(flaked_shards(history, each.record), std::back_inserter(finding.records));
    const std::vector<std::string> platforms = platforms_of(history, finding.records);
    finding.key = fmt::format("{}\n{}\n{}\n{}", history.text(job.repo), history.text(job.workflow), finding.title,
                              history.text(history.label(job, "platform")));
    finding.subject = {{"job", std::string(job.job ? from_abi(whole.name) : history.text(job.workflow))},
                       {"platforms", platforms}};
    if (job.component) finding.subject["components"] = values_of(history, finding.records, &Record::component);
    finding.causes = lead.causes;
    lead.record.describe(history, policy_, lead.tally, 0, finding);
    finding.tell(describe_failing_step(history, lead.record));
    finding.subject["jobs"] = values_of(history, finding.records, &Record::job);
    if (jobs.size() > 1) finding.title += fmt::format(", like {} of its matrix", counted(jobs.size() - 1, "other"));
    finding.advice =
        "Read the logs of a few of these runs for what they share. Test reports would name the test, if it is one.";
    if (finding.resolved) finding.advice.clear();
    host.emit(finding);
  }
}

}  // namespace flakecast::flaky
