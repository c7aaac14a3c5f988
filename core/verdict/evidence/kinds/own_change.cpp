// What the job did on the other commits of the same change: a mistake often lasts a commit or two.
#include <flakecast/time.hpp>

#include "verdict/evidence/kinds/kind.hpp"
#include "verdict/index/neighbours.hpp"

namespace flakecast::verdict::kinds {
namespace {

void count_own_commits(const Counts& counts, Notes& notes) {
  if (counts.own_commits_failed && !counts.confined) {
    notes.say({kOwnChange, kTransientFault, counts.ratios.own_commits}, "also failed on {} of this change",
              counted(counts.own_commits_failed, "neighbouring commit"));
  }
}

void observe_earlier_commits(const Context& context, Notes& notes) {
  const History& history = context.history();
  const Parameters& p = context.parameters;
  const Record& record = context.record();
  const std::vector<RecordId> earlier = index::earlier_commits_of_change(context.seen, context.red.record, p);
  if (earlier.empty()) return;
  const auto passed = [&](RecordId id) { return history.record(id).outcome == outcome::pass; };
  const size_t passes = std::ranges::count_if(earlier, passed);
  const parameters::Prior rate = p.prior("features.failures_on_own_change"_p);
  notes.set("own_change.has_earlier_commit"_n, 1);
  notes.set("own_change.has_passed"_n, passes > 0);
  notes.set("own_change.failure_rate"_n,
            log_odds(earlier.size() - passes, earlier.size(), rate) - stats::logit(rate.value));
  notes.set("own_change.streak"_n, std::log1p(std::ranges::find_if(earlier, passed) - earlier.begin()));
  const Time age = context.revision().created_at - history.revision_of(earlier.back()).created_at;
  notes.set("own_change.days_old"_n, std::log1p(std::max<double>(0, age) / kDay));

  const Record& last = history.record(earlier.front());
  const bool knows_bases = record.base_commit && last.base_commit;
  const bool rebased = knows_bases && record.base_commit != last.base_commit;
  notes.set("own_change.same_base"_n, knows_bases && !rebased);
  notes.set("own_change.rebased"_n, rebased);
  const double durations = duration_of(last) > 0 ? duration_of(record) / duration_of(last) : 0;
  notes.set("own_change.failed_after_as_long"_n,
            !passed(earlier.front()) && durations > 0 &&
                std::abs(std::log(durations)) < p["features.same_duration_within"_p]);
  if (passes) {
    notes.say({kNotOwnChange, kOwnChange, 0, Fact::Subject::job}, "passed {} of {} on earlier commits of this change{}",
              passes, counted(earlier.size(), "run"), rebased ? " (rebased since)" : "");
  } else if (!context.beliefs.of(context.red.failures.front()).counts.own_commits_failed) {
    notes.say({kOwnChange, kNotOwnChange, 0, Fact::Subject::job}, "has not passed in {} on this change",
              counted(earlier.size() + 1, "run"));
  }
}

}  // namespace

Kind own_change() { return {.name = "own_change", .of_failure = count_own_commits, .of_job = observe_earlier_commits}; }

}  // namespace flakecast::verdict::kinds
