#include <algorithm>
#include <flakecast/describe.hpp>
#include <flakecast/plugin.hpp>
#include <flakecast/queries.hpp>
#include <flakecast/releases.hpp>
#include <flakecast/text.hpp>

namespace flakecast::masked_failure {
namespace {

/// The records that name no job, each after the number of its run; ascending.
using WholeRuns = std::vector<std::pair<uint32_t, RecordId>>;

WholeRuns find_whole_runs(const History& history) {
  WholeRuns found;
  for (RecordId id = 0; id < history.records().size(); ++id) {
    if (!history.record(id).job) found.emplace_back(history.links(id).run, id);
  }
  std::ranges::sort(found);
  return found;
}

/// A failure that a later attempt made good is what turned the run green, and is not masked.
/// Nor is one that the job's own definition allows.
bool is_masked(const History& history, RecordId id, const WholeRuns& whole_runs) {
  const Record& job = history.record(id);
  if (!job.job || job.outcome != outcome::fail) return false;
  if (history.text(history.label(job, "allow_failure")) == "true") return false;
  bool green = job.run_outcome == outcome::pass;
  for (const auto& [run, other] :
       std::ranges::equal_range(whole_runs, history.links(id).run, {}, &WholeRuns::value_type::first)) {
    const Record& record = history.record(other);
    if (record.attempt > job.attempt) return false;
    green |= record.attempt == job.attempt && record.outcome == outcome::pass;
  }
  return green && !is_replaced(history, id);
}

class MaskedFailures : public Detector {
 public:
  static PluginInfo info() {
    return {"masked_failure",
            "Jobs that fail inside green runs",
            {{"ignore", OptionType::list, "", "Names of jobs that are allowed to fail"}},
            {},
            {{"masked_failure", Role::consequence}}};
  }
  explicit MaskedFailures(const Options& options) : ignored_(options.list("ignore")) {}

  void detect(const History& history, const Host& host) override {
    const WholeRuns whole_runs = find_whole_runs(history);
    for (const Series& series : history.series()) {
      const std::string job(history.text(history.record(series.first).job));
      if (std::ranges::find(ignored_, job) != ignored_.end()) continue;
      Finding finding{.kind = "masked_failure"};
      for (const RecordId id : history.records_of(series)) {
        if (history.record(id).outcome == outcome::pass) finding.resolved = true;
        if (!is_masked(history, id, whole_runs)) continue;
        finding.records.push_back(id);
        finding.resolved = false;
      }
      if (finding.records.empty()) continue;
      const Record& latest = history.record(finding.records.back());
      finding.subject = {{"job", job}, {"run_id", std::string(history.text(latest.run_id))}};
      finding.title =
          fmt::format("Job {} failed inside {}", job,
                      finding.records.size() == 1 ? "a green run" : counted(finding.records.size(), "green run"));
      finding.key = fmt::format("{}\n{}\n{}", history.text(latest.repo), history.text(latest.workflow),
                                history.job_title(latest));
      finding.severity = is_release(history, latest) ? Severity::warning : Severity::info;
      finding.tell(fmt::format("Run {} is green, yet this job failed{}.", history.text(latest.run_id),
                               latest.step ? fmt::format(" at \"{}\"", history.text(latest.step)) : ""));
      finding.tell(describe_signatures(history, finding.records));
      if (!finding.resolved)
        finding.advice = "Make the run depend on this job, or list it under this detector's `ignore` if it may fail.";
      host.emit(finding);
    }
  }

 private:
  std::vector<std::string> ignored_;
};

}  // namespace
}  // namespace flakecast::masked_failure

FLAKECAST_PLUGINS(flakecast::masked_failure::MaskedFailures)
