// How often the job has lately failed on other changes and on the trunk, whatever the cause.
#include <flakecast/time.hpp>
#include <ranges>

#include "verdict/evidence/kinds/kind.hpp"

namespace flakecast::verdict::kinds {
namespace {

struct FailedOf {
  uint32_t failed = 0;
  uint32_t runs = 0;

  void add(bool has_failed) {
    failed += has_failed;
    ++runs;
  }
};

/// Of the job's runs before the red.
struct RunsElsewhere {
  FailedOf all, latest, last_hours, same_base;
  FailedOf changes;  ///< the last result on each of the latest few
  FailedOf batch;    ///< changes that were pushed together with the red's, as a stack is
  uint32_t streak = 0;
  Time since_pass = 0;
};

RunsElsewhere count_runs_elsewhere(const Context& context) {
  const History& history = context.history();
  const Parameters& p = context.parameters;
  const Record& record = context.record();
  RunsElsewhere runs;
  std::vector<uint32_t> changes;
  for (const RecordId id :
       std::views::reverse(context.seen.series.decided_before(context.red.record, p.count("features.latest_runs"_p)))) {
    const Revision& revision = history.revision_of(id);
    if (revision.change == context.revision().change) continue;
    const Record& other = history.record(id);
    const bool failed = other.outcome != outcome::pass;
    if (runs.streak == runs.latest.runs) {
      runs.streak += failed;
      runs.since_pass = time_of(record) - time_of(other);
    }
    runs.latest.add(failed);
    if (time_of(record) - time_of(other) < p.seconds("features.last_hours"_p)) runs.last_hours.add(failed);
    if (record.base_commit && other.base_commit == record.base_commit) runs.same_base.add(failed);
    if (std::ranges::find(changes, revision.change) != changes.end()) continue;
    changes.push_back(revision.change);
    if (changes.size() <= p.count("features.latest_changes"_p)) runs.changes.add(failed);
    if (revision.created_at &&
        std::abs(revision.created_at - context.revision().created_at) < p.seconds("features.pushed_together_within"_p))
      runs.batch.add(failed);
  }
  const auto all = context.seen.series.decided_before(context.red.record, p.count("features.usual_runs"_p));
  runs.all = {context.seen.series.count_failures(all), static_cast<uint32_t>(all.size())};
  return runs;
}

void observe_other_changes(const Context& context, Notes& notes) {
  const Parameters& p = context.parameters;
  const RunsElsewhere runs = count_runs_elsewhere(context);
  const double usual = p.prior("features.job_fails"_p).after(runs.all.failed, runs.all.runs);
  const auto beside_usual = [&](FailedOf part) {
    return log_odds(part.failed, part.runs, {usual, p["features.usual_rate_worth"_p]}) - stats::logit(usual);
  };
  notes.set("other_changes.runs"_n, std::log1p(runs.all.runs));
  notes.set("other_changes.usual_rate"_n, stats::logit(usual));
  notes.set("other_changes.latest_runs"_n, beside_usual(runs.latest));
  notes.set("other_changes.latest_changes"_n, beside_usual(runs.changes));
  notes.set("other_changes.last_hours"_n, beside_usual(runs.last_hours));
  notes.set("other_changes.same_base"_n, beside_usual(runs.same_base));
  notes.set("other_changes.batch"_n, beside_usual(runs.batch));
  notes.set("other_changes.batch_size"_n, std::log1p(runs.batch.runs));
  notes.set("other_changes.streak"_n, std::log1p(runs.streak));
  notes.set("other_changes.hours_since_pass"_n, std::log1p(static_cast<double>(runs.since_pass) / kHour));

  const auto [failed, changes] = runs.changes;
  // The trunk's kind has told of those failures already.
  const bool is_told = context.beliefs.of(context.red.failures.front()).counts.others_failed > 0;
  if (changes == 0 || is_told || !inference::can_inherit(context.revision().place)) return;
  if (failed == 0) {
    notes.say({kOwnChange, kNotOwnChange, 0, Fact::Subject::job}, "passed on the last {}",
              changes == 1 ? "other commit" : counted(changes, "other commit"));
  } else {
    const bool often = failed >= p["features.often_from"_p] * changes;
    notes.say({often ? kNotOwnChange : kOwnChange, often ? kOwnChange : kNotOwnChange, 0, Fact::Subject::job},
              "failed on {}{} of the last {}", often ? "" : "only ", failed, counted(changes, "other commit"));
  }
}

}  // namespace

Kind other_changes() { return {.name = "other_changes", .of_job = observe_other_changes}; }

}  // namespace flakecast::verdict::kinds
