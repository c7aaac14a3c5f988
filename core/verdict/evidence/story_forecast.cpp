#include "verdict/evidence/story_forecast.hpp"

namespace flakecast::verdict::evidence {
namespace {

double by_weights(const Context& context) {
  const Parameters& p = context.parameters;
  double flakes_again = 0;
  for (const Failure& failure : context.red.failures)
    flakes_again = std::max(flakes_again, context.beliefs.of(failure).flake_rate);
  const Weights& w = context.belief().weights;
  const double rest = (w.chance + w.blip) * p["forecast.after.one_off"_p] +
                      w.runner * p["forecast.after.bad_runner"_p] + w.pool * p["forecast.after.outage"_p];
  // A fault of the code that comes and goes passes as often as it has.
  double code_passes = 1;
  for (const Failure& failure : context.red.failures) {
    const auto& seen = context.beliefs.of(failure).counts.confined;
    code_passes = std::min(code_passes, seen && seen->passed ? seen->passed / (seen->passed + seen->failed + 1.0)
                                                             : p["forecast.after.fault_in_code"_p]);
  }
  return inference::code_weight(w) * code_passes + rest * (1 - flakes_again);
}

}  // namespace

void StoryForecast::note(const History& history, RecordId id, const RedBelief* red) {
  const Record& record = history.record(id);
  if (red && red->is_direct(cause::upload)) {
    UploadStreak& streak = upload_streaks_[upload_channel(history, record)];
    streak.jobs.insert(record.job);
    streak_at_[id] = ++streak.failures;
  } else if (record.outcome == outcome::pass && !upload_streaks_.empty()) {
    const auto streak = upload_streaks_.find(upload_channel(history, record));
    if (streak != upload_streaks_.end() && (!record.job || streak->second.jobs.contains(record.job)))
      streak->second.failures = 0;
  }
}

double StoryForecast::after_upload(const Context& context) const {
  const std::span<const double> by_length = context.parameters.list("forecast.after.failed_uploads"_p);
  const auto streak = streak_at_.find(context.red.record);
  return by_length[streak == streak_at_.end() ? 0 : std::min<size_t>(streak->second, by_length.size()) - 1];
}

double StoryForecast::of(const Context& context) const {
  const Parameters& p = context.parameters;
  const RedBelief& belief = context.belief();
  if (!belief.direct) return by_weights(context);
  if (belief.is_direct(cause::upload)) return after_upload(context);
  if (!belief.is_direct(cause::collateral)) return p["forecast.after.cancellation"_p];

  // It passes when the jobs that it follows do.
  const Record& record = context.record();
  double all_pass =
      p[record.outcome == outcome::fail ? "forecast.after.collateral"_p : "forecast.after.cancellation"_p];
  for (const RecordId other : context.seen.runs.reds_of_run(context.red.record)) {
    const Red* sibling = context.visible_red(other);
    if (!sibling || other == context.red.record || context.history().record(other).attempt != record.attempt) continue;
    all_pass *= context.beliefs.of(*sibling).is_direct(cause::collateral) ? p["forecast.after.collateral"_p]
                                                                          : of(context.about(*sibling));
  }
  return all_pass;
}

}  // namespace flakecast::verdict::evidence
