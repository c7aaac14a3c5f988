#include "advice/quarantine.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <flakecast/conditions.hpp>
#include <flakecast/error.hpp>
#include <flakecast/text.hpp>
#include <set>

#include "advice/lookup.hpp"
#include "advice/stopped_tests.hpp"

namespace flakecast::advice {
namespace {

/// The marks in force on one test; either may be null.
struct TestMarks {
  const marks::Mark* verdict = nullptr;
  const marks::Mark* fixed = nullptr;
};

std::vector<RecordId> red_flakes_in(std::span<const Trial> trials) {
  std::vector<RecordId> reds;
  for (const Trial& trial : trials) {
    if (trial.is_flake() && !trial.recovered && (reds.empty() || reds.back() != trial.record))
      reds.push_back(trial.record);
  }
  return reds;
}

class QuarantineBuilder {
 public:
  QuarantineBuilder(const analysis::Analysis& analysis, const std::vector<marks::Mark>& marks,
                    const QuarantineRequest& request)
      : analysis_(analysis), history_(analysis.history()), request_(request), timelines_(history_) {
    for (const marks::Mark& mark : marks) {
      const bool in_repo = request.repo.empty() || mark.repo.empty() || mark.repo == request.repo;
      if (mark.test.empty() || !mark.run.empty() || !in_repo || !mark.is_in_force(history_.now())) continue;
      TestMarks& known = marked_[mark.test];
      known = mark.is_fix() ? TestMarks{known.verdict, &mark} : TestMarks{&mark};
    }
    for (const model::ReportedFinding& finding : analysis.findings) {
      if (finding.role != Role::breakage || finding.resolved || !is_in_repo(finding)) continue;
      for (std::string& test : analysis::subject_texts(finding, "tests")) broken_.insert(std::move(test));
    }
  }

  Quarantine choose() && {
    // Open findings come first, so a test that has relapsed is not also called back.
    for (const model::ReportedFinding& finding : analysis_.findings) {
      if (finding.role != Role::flakiness || !is_in_repo(finding)) continue;
      for (const std::string& test : analysis::subject_texts(finding, "tests")) place(test, &finding);
    }
    for (const auto& [test, marks] : marked_) {
      if (marks.verdict && marks.verdict->cause == cause::flaky) place(test, nullptr);
    }
    for (const auto& [test, since] : request_.entered) place(test, nullptr);
    for (auto* list : {&result_.worth_it, &result_.earned_back, &result_.held_back}) {
      std::ranges::stable_sort(*list, std::greater(), [](const QuarantineEntry& entry) {
        return std::pair(entry.cost.runner_minutes, entry.cost.reds);
      });
    }
    for (; result_.worth_it.size() > request_.policy.most; result_.worth_it.pop_back()) {
      result_.past_most.push_back(std::move(result_.worth_it.back()));
      result_.past_most.back().reason = "the quarantine is full of costlier tests";
    }
    return std::move(result_);
  }

 private:
  bool is_in_repo(const Finding& finding) const {
    return request_.repo.empty() || std::ranges::count(analysis::subject_texts(finding, "repos"), request_.repo) > 0;
  }

  /// Fills in what the history says, and returns the trials that the tally is of.
  std::vector<Trial> look_up(QuarantineEntry& entry) const {
    const bool has_records = entry.finding && !entry.finding->records.empty();
    const Record* found_in = has_records ? &history_.record(entry.finding->records.front()) : nullptr;
    std::vector<RecordId> reds;
    std::vector<Trial> own;
    for (const TestKey& key : timelines_.find(entry.test)) {
      if (!request_.repo.empty() && history_.text(key.repo) != request_.repo) continue;
      std::vector<Trial> trials = timelines_.trials_of_all_variants(key);
      std::ranges::copy(red_flakes_in(trials), std::back_inserter(reds));
      const bool is_found_here = found_in && found_in->repo == key.repo && found_in->component == key.component;
      if (entry.key && !is_found_here) continue;
      entry.key = key;
      entry.repo = history_.text(key.repo);
      entry.tally.emplace(trials);
      own = std::move(trials);
    }
    entry.cost = model::cost_of(reds, history_);
    if (!reds.empty()) entry.link = history_.text(history_.record(reds.back()).url);
    if (entry.finding) entry.owners = entry.finding->owners;
    return own;
  }

  void place(const std::string& test, const model::ReportedFinding* finding) {
    if (!placed_.insert(test).second) return;
    const TestMarks marks = marked_.contains(test) ? marked_.at(test) : TestMarks();
    QuarantineEntry entry{test, finding};
    const std::vector<Trial> trials = look_up(entry);
    if (entry.key && (!marks.verdict || marks.fixed))
      entry.recovery = recovery_of(history_, *entry.key, trials, marks.fixed);
    std::vector<QuarantineEntry>* list =
        marks.verdict ? list_for_marked(entry, *marks.verdict) : list_for_unmarked(entry, trials);
    if (marks.fixed) take_from_mark(*marks.fixed, entry);
    if (list == &result_.worth_it) set_dates(entry, trials, marks.verdict);
    if (list) list->push_back(std::move(entry));
  }

  static void take_from_mark(const marks::Mark& mark, QuarantineEntry& entry) {
    if (!mark.link.empty()) entry.link = mark.link;
    if (!mark.owner.empty()) entry.owners = {entry.owner = mark.owner};
    if (entry.repo.empty()) entry.repo = mark.repo;
  }

  /// A mark holds even for a test that no longer runs, since leaving it out is what the mark asks for.
  std::vector<QuarantineEntry>* list_for_marked(QuarantineEntry& entry, const marks::Mark& mark) {
    take_from_mark(mark, entry);
    entry.is_marked = true;
    entry.reason =
        fmt::format("it is marked as {}{}{}", to_string(mark.cause), mark.note.empty() ? "" : ": ", mark.note);
    if (mark.cause != cause::flaky) return &result_.held_back;
    if (entry.recovery && !entry.recovery->fix) entry.recovery.reset();
    if (!entry.recovery || !entry.recovery->is_complete() || !entry.recovery->counts_from_fix())
      return &result_.worth_it;
    entry.reason = entry.recovery->phrase();
    return &result_.earned_back;
  }

  /// Null if it is in none.
  std::vector<QuarantineEntry>* list_for_unmarked(QuarantineEntry& entry, std::span<const Trial> trials) {
    const bool stays = request_.kept.contains(entry.test) && entry.tally && entry.tally->flakes > 0;
    if (!stays && (!entry.finding || entry.cost.reds < request_.policy.least_reds)) return nullptr;
    if (const std::optional<Time> absent = stopped_for(history_, trials)) {
      entry.reason = fmt::format("it has not run for {}", format_duration(*absent));
      return &result_.stopped;
    }
    if (broken_.contains(entry.test)) {
      entry.reason = "it is broken on the trunk now";
      return &result_.held_back;
    }
    if (entry.recovery && has_ended_by_passes(entry)) entry.recovery->passes_left = 0;
    if (entry.recovery && entry.recovery->is_complete()) {
      entry.reason = entry.recovery->phrase();
      return &result_.earned_back;
    }
    entry.reason = "it " + entry.tally.value_or(Tally()).phrase();
    if (entry.finding && !entry.finding->causes.empty() &&
        analysis::subject_texts(*entry.finding, "tests").front() == entry.test) {
      const std::string& cause = entry.finding->causes.front().text;
      entry.reason += ". " + cause.substr(0, cause.size() - cause.ends_with('.'));
    }
    return &result_.worth_it;
  }

  /// A detector may ask for fewer passes. Those that ended a finding are of its first test alone, and one that ended
  /// because its test was silent has earned it nothing.
  static bool has_ended_by_passes(const QuarantineEntry& entry) {
    return entry.finding && entry.finding->resolved && !entry.recovery->counts_from_fix() &&
           analysis::subject_texts(*entry.finding, "tests").front() == entry.test &&
           entry.recovery->passes >= kLeastPassesToRuleOut;
  }

  /// The flake with which it had cost enough, or the first after its last recovery; 0 if there is none.
  Time date_in_history(const QuarantineEntry& entry, std::span<const Trial> trials) const {
    const std::vector<RecordId> reds = red_flakes_in(trials);
    const std::vector<RecordId> flakes =
        entry.key ? unrecovered_flakes(history_, *entry.key, trials) : std::vector<RecordId>();
    if (flakes.empty() || entry.cost.reds < request_.policy.least_reds) return 0;
    const size_t enough = std::min<size_t>(request_.policy.least_reds, reds.size());
    const RecordId entered_with = std::max(flakes.front(), enough ? reds[enough - 1] : 0);
    return std::max(time_of(history_.record(entered_with)), request_.last_scan);
  }

  void set_dates(QuarantineEntry& entry, std::span<const Trial> trials, const marks::Mark* mark) const {
    if (const auto known = request_.entered.find(entry.test); known != request_.entered.end()) {
      entry.since = known->second;
    } else {
      entry.since = mark ? std::max(mark->added, mark->since) : 0;
      if (!entry.since) entry.since = date_in_history(entry, trials);
    }
    if (entry.since) entry.since = std::max(entry.since, request_.policy.since);
    entry.deadline = entry.since ? entry.since + request_.policy.deadline : 0;
    if (mark && (mark->deadline || mark->until)) entry.deadline = mark->deadline ? mark->deadline : mark->until;
    entry.overdue = entry.deadline && history_.now() >= entry.deadline;
  }

  const analysis::Analysis& analysis_;
  const History& history_;
  const QuarantineRequest& request_;
  TestTimelines timelines_;
  std::map<std::string, TestMarks> marked_;
  std::set<std::string> broken_, placed_;
  Quarantine result_;
};

}  // namespace

Quarantine choose_quarantine(const analysis::Analysis& analysis, const std::vector<marks::Mark>& marks,
                             const QuarantineRequest& request) {
  check_repo(analysis.history(), request.repo);
  return QuarantineBuilder(analysis, marks, request).choose();
}

}  // namespace flakecast::advice
