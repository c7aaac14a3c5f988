#include <algorithm>
#include <cmath>
#include <flakecast/cluster.hpp>
#include <flakecast/describe.hpp>
#include <flakecast/stats.hpp>
#include <flakecast/text.hpp>
#include <flakecast/time.hpp>
#include <set>

#include "stretches.hpp"

namespace flakecast::breakage {
namespace {

/// A breakage with less evidence than either of these is often a flaky job's bad day, which shows within some hours.
constexpr double kSureScore = 0.97;
constexpr size_t kSureReds = 10;
constexpr int64_t kDoubtLasts = 8 * kHour;

/// One commit broke both if they fail on mostly the same revisions. Jobs may be skipped, so a few can differ.
bool broke_together(const History& history, const Stretch& lead, const Stretch& other) {
  if (lead.line != other.line) {
    const Record& ours = history.record(lead.reds.front());
    const Record& theirs = history.record(other.reds.front());
    return ours.commit && ours.commit == theirs.commit && ours.branch == theirs.branch;  // components of one repository
  }
  const auto first = std::ranges::lower_bound(other.revisions, lead.revisions.front());
  const double inside = std::ranges::upper_bound(other.revisions, lead.revisions.back()) - first;
  const bool same_start = lead.last_good != kNone && first != other.revisions.end() && *first == lead.revisions.front();
  return inside >= 0.5 * other.revisions.size() && (same_start || inside >= 0.3 * lead.revisions.size());
}

bool passed_before(const History& history, RecordId red) {
  return history.record(history.records_of(history.sequence_of(red)).front()).outcome == outcome::pass;
}

void tell_onset(const History& history, const Stretch& lead, Finding& finding) {
  const auto on_trunk = [&](RecordId id) { return is_on_trunk(history, id); };
  const auto first_bad = std::ranges::find_if(lead.reds, on_trunk);
  if (first_bad == lead.reds.end()) {
    finding.tell(
        fmt::format("No run on the trunk itself shows {}, so something outside the repository may have changed.",
                    std::ranges::any_of(finding.records, on_trunk) ? "its main failure" : "it"));
    return;
  }
  const std::string bad = fmt::format("First bad: {}.", describe_run(history, *first_bad));
  if (passed_before(history, *first_bad)) {
    finding.tell_onset(
        {kNone, *first_bad, bad + " That commit had passed before, so something outside the repository changed."});
  } else if (lead.last_good == kNone) {
    finding.tell_onset({kNone, *first_bad, bad + " The history has no good run before it."});
  } else {
    finding.tell_onset(
        {lead.last_good, *first_bad, fmt::format("Last good: {}. {}", describe_run(history, lead.last_good), bad)});
  }
}

std::string advice_for(const History& history, const Stretch& lead, Finding& finding) {
  const auto first_bad = std::ranges::find_if(lead.reds, [&](RecordId id) { return is_on_trunk(history, id); });
  if (lead.last_good != kNone && first_bad != lead.reds.end() && !passed_before(history, *first_bad) &&
      history.record(lead.last_good).commit && history.record(*first_bad).commit) {
    const std::string range = fmt::format("{:.12}..{:.12}", history.text(history.record(lead.last_good).commit),
                                          history.text(history.record(*first_bad).commit));
    finding.subject["commit_range"] = range;
    if (!finding.resolved) return fmt::format("Fix or revert what landed in {}. Re-runs will not help.", range);
  }
  return finding.resolved ? "Changes that it failed need a new run on the fixed trunk; a re-run builds the old merge."
                          : "Find what changed at the onset, and fix or revert it. Re-runs will not help.";
}

Finding describe_breakage(const History& history, const std::vector<Stretch>& stretches) {
  const Stretch& lead = stretches.front();
  Finding finding{.kind = "breakage"};
  std::set<RecordId> reds;
  std::set<std::string> tests;
  for (const Stretch& stretch : stretches) {
    if (&stretch == &lead || stretch.reds != lead.reds) reds.insert(stretch.reds.begin(), stretch.reds.end());
    if (stretch.test != kNone) tests.insert(stretch.name);
  }
  finding.records.assign(reds.begin(), reds.end());

  const RecordId fixed_by =
      std::ranges::max_element(stretches, {}, &Stretch::fixed_by)->fixed_by;  // kNone is the greatest
  finding.resolved = fixed_by != kNone;
  if (finding.resolved) {
    finding.resolution = Resolution::fixed;
    finding.ended_at = time_of(history.record(fixed_by));
  }
  const std::vector<std::string> names(tests.begin(), tests.end());
  const std::vector<std::string> jobs = values_of(history, finding.records, &Record::job);
  finding.subject = {{"tests", names}, {"jobs", jobs}, {"platforms", platforms_of(history, finding.records)}};
  const Record& first = history.record(lead.reds.front());
  if (first.component) finding.subject["components"] = values_of(history, finding.records, &Record::component);
  const auto on_trunk =
      std::ranges::find_if(finding.records, [&](RecordId id) { return history.revision_of(id).place == place::trunk; });
  const Name branch = on_trunk == finding.records.end() ? 0 : history.record(*on_trunk).branch;
  const std::string broken = names.empty() ? (jobs.size() > 1 ? listed(jobs, 2) : history.job_title(first))
                                           : listed(names, names.size() > 2 ? 1 : 2);
  finding.title = fmt::format("Breakage on {}: {}", branch ? history.text(branch) : "the trunk", broken);
  finding.key = fmt::format("{}\n{}\n{}", history.text(first.repo), history.text(branch),
                            lead.test == kNone ? history.job_title(first) : history.test_title(lead.test));
  finding.score = std::min(0.99, lead.weight / lead.revisions.size());

  const auto inherited = std::ranges::count_if(reds, [&](RecordId id) { return !is_on_trunk(history, id); });
  finding.severity = inherited >= 5 ? Severity::critical : Severity::warning;
  finding.tell(inherited ? fmt::format("It failed {} on the trunk and {} on changes built on it.",
                                       counted(reds.size() - inherited, "job"), with_commas(inherited))
                         : fmt::format("It failed {} in {}.", counted(reds.size(), "job"),
                                       counted(count_runs(history, finding.records), "run")));
  tell_onset(history, lead, finding);
  if (finding.resolved) finding.tell(fmt::format("It was green again with {}.", describe_run(history, fixed_by)));
  finding.tell(describe_signatures(texts_of(history, lead)));
  finding.advice = advice_for(history, lead, finding);
  finding.figures = {{"revisions", lead.revisions.size()}, {"inherited", inherited}};
  return finding;
}

/// A change that is stacked on another of them shares its faults, and adds no evidence.
size_t count_unstacked_changes(const History& history, const std::vector<RecordId>& reds) {
  std::set<Name> heads;
  for (const RecordId id : reds) heads.insert({history.record(id).commit, history.record(id).branch});
  heads.erase(0);
  std::set<uint32_t> changes;
  for (const RecordId id : reds) {
    const Record& red = history.record(id);
    const bool is_stacked =
        heads.contains(red.base_commit) || (red.base_branch != red.branch && heads.contains(red.base_branch));
    if (!is_stacked) changes.insert(history.revision_of(id).change);
  }
  return changes.size();
}

/// With no run on the trunk to show it, it takes more changes in a row than the job's usual failures would give.
bool shows_in_changes(const History& history, const Stretch& lead, const Finding& finding) {
  constexpr size_t kLeastChanges = 3;
  constexpr double kByChance = 0.001;
  const size_t changes = count_unstacked_changes(history, finding.records);
  if (changes < kLeastChanges || lead.test != kNone) return changes >= kLeastChanges;
  stats::Beta others;
  for (const RecordId id : history.records_of(history.series_of(lead.reds.front()))) {
    const Outcome outcome = history.record(id).outcome;
    others = others.after(outcome == outcome::fail && !std::ranges::binary_search(finding.records, id),
                          outcome == outcome::pass);
  }
  return std::pow(others.mean(), changes) <= kByChance;
}

class Breakages : public Detector {
 public:
  static PluginInfo info() {
    return {"breakage",
            "Tests or jobs that a commit on the trunk broke for everyone",
            {{"least_jobs", OptionType::integer, "3", "Failed jobs that it takes to report a breakage"}},
            {},
            {{"breakage", Role::breakage}}};
  }
  explicit Breakages(const Options& options) : least_jobs_(options.integer("least_jobs")) {}

  void detect(const History& history, const Host& host) override {
    const auto related = [&](const Stretch& lead, const Stretch& other) {
      return broke_together(history, lead, other);
    };
    for (const std::vector<Stretch>& stretches : cluster(find_stretches(history), related)) {
      Finding finding = describe_breakage(history, stretches);
      const bool seen_on_trunk =
          std::ranges::any_of(finding.records, [&](RecordId id) { return is_on_trunk(history, id); });
      const bool widespread = seen_on_trunk || shows_in_changes(history, stretches.front(), finding);
      const bool is_sure = finding.score >= kSureScore || (seen_on_trunk && finding.records.size() >= kSureReds);
      if (!is_sure) finding.confirm_after = kDoubtLasts;
      if (finding.records.size() >= least_jobs_ && widespread && finding.score >= 0.8) host.emit(finding);
    }
  }

 private:
  size_t least_jobs_;
};

}  // namespace
}  // namespace flakecast::breakage

FLAKECAST_PLUGINS(flakecast::breakage::Breakages)
