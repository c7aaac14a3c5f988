#include <algorithm>
#include <flakecast/describe.hpp>
#include <flakecast/plugin.hpp>
#include <flakecast/stats.hpp>
#include <flakecast/text.hpp>
#include <flakecast/time.hpp>
#include <flakecast/timelines.hpp>

namespace flakecast::slowdown {
namespace {

/// Passes that it takes on each side of a step.
constexpr size_t kLeastRuns = 8;
/// Tests are compared over this many of their job's last passes.
constexpr size_t kTestRuns = 200;

/// Most slow spells are a few days of busy machines. One is announced once it has lasted this long.
constexpr Time kSpellPassesWithin = 7 * kDay;

struct Timings {
  std::vector<RecordId> records;
  std::vector<double> seconds;

  void add(RecordId id, double duration) {
    if (duration <= 0) return;
    records.push_back(id);
    seconds.push_back(duration);
  }
  double median(size_t first, size_t end) const {
    return stats::median({seconds.begin() + first, seconds.begin() + end});
  }
};

/// The median seconds of each step, over those of the runs that list steps. One that a run leaves out took no time.
std::map<Name, double> step_medians(const History& history, std::span<const RecordId> runs) {
  std::map<Name, std::vector<double>> seconds;
  size_t listing = 0;
  for (const RecordId id : runs) {
    listing += history.record(id).steps.count > 0;
    for (const JobStep& step : history.steps(history.record(id))) {
      seconds[step.name].resize(listing);
      seconds[step.name].back() += step.duration_s;
    }
  }
  std::map<Name, double> medians;
  for (auto& [name, each] : seconds) {
    each.resize(listing);
    medians[name] = stats::median(each);
  }
  return medians;
}

/// Names the step that accounts for at least half of a job's increase, if there is one.
void name_slower_step(const History& history, std::span<const RecordId> runs, Finding& finding) {
  const std::span<const RecordId> fast = runs.first(runs.size() - finding.records.size());
  std::map<Name, double> before = step_medians(history, fast.last(kLeastRuns));
  if (before.empty()) return;
  const std::map<Name, double> after = step_medians(history, finding.records);
  const auto increase = [&](const auto& step) {
    return step.second - (before.contains(step.first) ? before.at(step.first) : 0);
  };
  const auto slowest = std::ranges::max_element(after, {}, increase);
  if (slowest == after.end() || 2 * increase(*slowest) < finding.figures["after_s"] - finding.figures["before_s"])
    return;
  const std::string name(history.text(slowest->first));
  const double old = before[slowest->first];
  finding.subject["step"] = name;
  finding.details.insert(finding.details.begin() + 1,
                         old > 0 ? fmt::format(R"(The step "{}" went from {} to {}.)", name, format_duration(old),
                                               format_duration(slowest->second))
                                 : fmt::format(R"(The step "{}" is new or took no time before, and takes {}.)", name,
                                               format_duration(slowest->second)));
  if (!finding.resolved)
    finding.advice = fmt::format(R"(Compare the step "{}" in the last fast run and the first slow one.)", name);
}

class Slowdowns : public Detector {
 public:
  static PluginInfo info() {
    return {"slowdown",
            "Jobs and tests that became slower and stayed so",
            {{"factor", OptionType::number, "1.5", "How many times slower it must have become"},
             {"least_job_increase", OptionType::duration, "2m", "A job must have slowed by this much"},
             {"least_test_increase", OptionType::duration, "5s", "A test must have slowed by this much"}}};
  }
  explicit Slowdowns(const Options& options)
      : factor_(options.number("factor")),
        job_increase_(options.duration("least_job_increase")),
        test_increase_(options.duration("least_test_increase")) {}

  void detect(const History& history, const Host& host) override {
    for (const Series& series : history.series()) {
      Timings job;
      for (const RecordId id : history.records_of(series)) {
        const Record& record = history.record(id);
        if (record.outcome != outcome::pass || record.job != history.record(series.first).job) continue;
        job.add(id, duration_of(record));
      }
      const std::string name = history.job_title(history.record(series.first));
      if (auto finding = examine(history, job, job_increase_, "Job " + name)) {
        finding->subject = {{"job", std::string(history.text(history.record(series.first).job))}};
        name_slower_step(history, job.records, *finding);
        host.emit(*finding);
      }
    }
    std::optional<TestTimelines> timelines;
    for (const uint32_t job : current_jobs(history)) {
      if (!host.cancelled()) examine_tests(history, job, timelines, host);
    }
  }

 private:
  /// Those that took long enough, in whichever shard, in the job's last green run that has durations.
  void examine_tests(const History& history, uint32_t number, std::optional<TestTimelines>& timelines,
                     const Host& host) const {
    const Job& job = history.jobs()[number];
    const auto is_timed = [&](RecordId id) {
      return history.record(id).outcome == outcome::pass && history.record(id).durations.count;
    };
    const Array<JobRun> runs = history.runs_of(job);
    const auto latest = std::find_if(
        std::make_reverse_iterator(runs.end()), std::make_reverse_iterator(runs.begin()),
        [&](const JobRun& run) { return run.complete && std::ranges::all_of(history.records_of(run), is_timed); });
    if (latest.base() == runs.begin()) return;
    for (const RecordId id : history.records_of(*latest)) {
      const Record& record = history.record(id);
      for (uint32_t position = 0; position < history.roster(record).size(); ++position) {
        if (history.durations(record)[position] < test_increase_) continue;
        if (!timelines) timelines.emplace(history);
        const TestId test = history.roster(record)[position];
        const TestKey key = test_key(history, id, test);
        std::vector<Trial> trials = timelines->trials(key);
        std::erase_if(trials, [&](const Trial& trial) { return trial.job != number || !is_timed(trial.record); });
        Timings timings;
        for (const Trial& trial : std::span(trials).last(std::min(trials.size(), kTestRuns)))
          timings.add(trial.record, timelines->duration(trial, key));
        if (auto finding = examine(history, timings, test_increase_,
                                   fmt::format("{} in {}", history.test_title(test), job_title(history, job)))) {
          finding->subject = {{"test", timelines->name(key)}};
          host.emit(*finding);
        }
      }
    }
  }

  /// Looks for the last step up, from which nearly every run has been slow, on more than one change.
  std::optional<Finding> examine(const History& history, const Timings& timings, double increase,
                                 const std::string& name) const {
    const size_t count = timings.seconds.size();
    if (count < 2 * kLeastRuns) return std::nullopt;
    const Record& latest = history.record(timings.records.back());
    if (history.now() - time_of(latest) > 14 * kDay) return std::nullopt;
    const double threshold = timings.median(count - kLeastRuns, count) * 2 / (1 + factor_);
    std::vector<double> slow;
    slow.reserve(count);
    for (const double seconds : timings.seconds) slow.push_back(seconds > threshold);
    const std::vector<size_t> points = stats::change_points(slow);
    if (points.empty() || count - points.back() < kLeastRuns) return std::nullopt;
    const size_t step = points.back();
    const size_t from = points.size() > 1 ? points[points.size() - 2] : 0;
    const double before = timings.median(from, step);
    const double after = timings.median(step, count);
    const std::span<const RecordId> since = std::span(timings.records).subspan(step);
    const double share = std::count(slow.begin() + step, slow.end(), 1.0) / static_cast<double>(since.size());
    if (step - from < kLeastRuns || after < factor_ * before || after - before < increase || share < 0.85 ||
        count_changes(history, since) < 3) {
      return std::nullopt;
    }
    const Time age = history.now() - time_of(history.record(since.front()));
    // After a month, slow has become usual.
    Finding finding{.kind = "slowdown",
                    .key = fmt::format("{}\n{}\n{}", history.text(latest.repo), history.text(latest.workflow), name),
                    .title = fmt::format("{} became {:.1f} times slower", name, after / before),
                    .severity = after >= 2 * before ? Severity::warning : Severity::info,
                    .resolved = age > 30 * kDay,
                    .score = std::min(share, 0.99),
                    .records = {since.begin(), since.end()},
                    .advice = age > 30 * kDay ? "" : "Compare the logs of the last fast run and the first slow one.",
                    .figures = {{"before_s", before}, {"after_s", after}},
                    .resolution = Resolution::quiet,
                    .confirm_after = age < kSpellPassesWithin ? kSpellPassesWithin : 2 * kDay};
    finding.tell(fmt::format("Its median went from {} over {} to {} over {}.", format_duration(before),
                             counted(step - from, "run"), format_duration(after), counted(since.size(), "run")));
    finding.tell(fmt::format("Last fast: {}. First slow: {}.", describe_run(history, timings.records[step - 1]),
                             describe_run(history, since.front())));
    if (finding.resolved) finding.tell("It is still slow, which after a month counts as usual.");
    return finding;
  }

  double factor_;
  double job_increase_;
  double test_increase_;
};

}  // namespace
}  // namespace flakecast::slowdown

FLAKECAST_PLUGINS(flakecast::slowdown::Slowdowns)
