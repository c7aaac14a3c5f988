// The other jobs of the run: a compile error fails many at once, and among them some that seldom fail.
#include "verdict/evidence/kinds/kind.hpp"
#include "verdict/index/neighbours.hpp"

namespace flakecast::verdict::kinds {
namespace {

void count_other_jobs(const Counts& counts, Notes& notes) {
  if (counts.other_jobs_failed) {
    notes.say({kRealFault, {cause::flaky}, counts.ratios.other_jobs}, "failed together with {}",
              counted(counts.other_jobs_failed, "other job"));
  }
}

void observe_siblings(const Context& context, Notes& notes) {
  const Parameters& p = context.parameters;
  const index::Siblings siblings = index::siblings_of(context.seen, context.red.record, context.horizon);
  double lowest_rate = 1;
  for (const RecordId id : siblings.failed) {
    const auto runs = context.seen.series.decided_before(id, p.count("features.latest_runs"_p));
    lowest_rate = std::min(
        lowest_rate, p.prior("features.job_fails"_p).after(context.seen.series.count_failures(runs), runs.size()));
  }
  const size_t failed = siblings.failed.size();
  notes.set("siblings.failed"_n, std::log1p(failed));
  notes.set("siblings.passed"_n, std::log1p(siblings.passed));
  notes.set("siblings.all_failed"_n, failed && !siblings.passed);
  notes.set("siblings.none_failed"_n, !failed && siblings.passed);
  notes.set("siblings.rarest_failure"_n, -std::log(lowest_rate));
  if (!failed && siblings.passed) {
    notes.say({kTransientFault, kRealFault, 0, Fact::Subject::job}, "failed while {} of the run passed",
              counted(siblings.passed, "other job"));
  } else if (failed && !context.beliefs.of(context.red.failures.front()).counts.other_jobs_failed) {
    notes.say({kRealFault, {cause::flaky}, 0, Fact::Subject::job}, "failed together with {}",
              counted(failed, "other job"));
  }
}

}  // namespace

Kind siblings() { return {.name = "siblings", .of_failure = count_other_jobs, .of_job = observe_siblings}; }

}  // namespace flakecast::verdict::kinds
