#include "verdict/forecast.hpp"

#include <algorithm>

namespace flakecast {
namespace {

// The chance that a re-run passes, by the story behind the red.
constexpr double kAfterOneOff = 0.92;
constexpr double kAfterBadRunner = 0.7;  // it may land on the same one
constexpr double kAfterOutage = 0.35;
constexpr double kAfterFaultInCode = 0.02;
constexpr double kAfterCancellation = 0.8;

/// The uncalibrated forecast is trusted as much as some four times this many re-runs.
constexpr double kStiffness = 2;

const stats::Logistic& uncalibrated() {
  static const stats::Logistic identity{{0, 1, 0, 0, 0, 0, 0, 0}};
  return identity;
}

bool has_cause(const Case& red, Cause cause) { return red.settlement && red.settlement->cause == cause; }

}  // namespace

double Forecaster::by_weights(const Case& red, Horizon horizon) const {
  if (!red.settlement) {
    double flakes_again = 0;
    for (const Symptom& symptom : red.symptoms) flakes_again = std::max(flakes_again, symptom.flake_rate);
    const Weights& w = red.weights;
    const double rest = (w.chance + w.blip) * kAfterOneOff + w.runner * kAfterBadRunner + w.pool * kAfterOutage;
    return code_weight(w) * kAfterFaultInCode + rest * (1 - flakes_again);
  }
  if (has_cause(red, cause::upload)) return by_upload_streak(red.record);
  if (!has_cause(red, cause::collateral)) return kAfterCancellation;
  // It passes when the jobs that it follows do.
  const Record& record = history_.record(red.record);
  double all_pass = record.outcome == outcome::fail ? 0.95 : kAfterCancellation;
  for (const RecordId other : history_.records_of(history_.run_of(red.record))) {
    const Case* sibling = horizon.shows(other) ? casebook_.case_of(other) : nullptr;
    if (!sibling || history_.record(other).attempt != record.attempt) continue;
    all_pass *= has_cause(*sibling, cause::collateral) ? (other == red.record ? 1 : 0.95) : forecast(*sibling, horizon);
  }
  return all_pass;
}

double Forecaster::by_upload_streak(RecordId id) const {
  const auto streak = streak_at_.find(id);
  return streak == streak_at_.end() || streak->second < 2 ? 0.6 : streak->second == 2 ? 0.3 : 0.2;
}

double Forecaster::share_not_run(RecordId id, Horizon horizon) const {
  const auto jobs_before = [&](RecordId last) {
    const Array<RecordId> records = history_.records_of(history_.run_of(last));
    return std::count_if(records.begin(), std::ranges::upper_bound(records, last), [&](RecordId other) {
      return horizon.shows(other) && history_.record(other).attempt == 1 &&
             history_.record(other).outcome != outcome::skipped;
    });
  };

  double usual = 1;
  for (const RecordId other : casebook_.decided_before(id, 5)) usual = std::max<double>(usual, jobs_before(other));
  return std::max(0.0, 1 - jobs_before(id) / usual);
}

Forecaster::Features Forecaster::features_of(const Case& red, Horizon horizon) const {
  const auto earlier_failures = std::ranges::count_if(
      history_.records_of(history_.sequence_of(red.record)),
      [&](RecordId id) { return id < red.record && history_.record(id).outcome == outcome::fail; });
  const double expected = stats::logit(std::clamp(by_weights(red, horizon), 0.005, 0.99));
  const double follows = has_cause(red, cause::collateral) ? 1 : 0;
  return {1,
          expected,
          red.weights.change,
          red.weights.pool,
          red.weights.runner,
          follows,
          follows > 0 ? share_not_run(red.record, horizon) : 0,
          std::min<double>(earlier_failures, 3)};
}

void Forecaster::observe(RecordId id, Horizon horizon) {
  const Record& record = history_.record(id);
  const Case* red = casebook_.case_of(id);
  const uint64_t platform = uint64_t{record.repo} << 32 | record.labels;
  if (red && has_cause(*red, cause::upload)) streak_at_[id] = ++upload_streaks_[platform];
  if (record.outcome == outcome::pass && record.publishes) upload_streaks_[platform] = 0;
  if (record.outcome == outcome::fail) noted_[id] = features_of(*red, horizon);
  if (record.attempt < 2 || !is_decided(record)) return;

  for (const RecordId earlier : history_.records_of(history_.sequence_of(id))) {
    const Record& tried = history_.record(earlier);
    if (earlier >= id || tried.run_id != record.run_id || tried.attempt + 1 != record.attempt ||
        !noted_.contains(earlier))
      continue;
    Calibration& calibration = calibrations_[record.repo];
    calibration.features.insert(calibration.features.end(), noted_[earlier].begin(), noted_[earlier].end());
    calibration.passed.push_back(record.outcome == outcome::pass);
    if (calibration.passed.size() < calibration.next_fit) continue;
    calibration.model = uncalibrated().fitted(calibration.features, calibration.passed, kStiffness);
    calibration.next_fit += 1 + calibration.next_fit / 5;  // ever more seldom, so that time stays linear
  }
}

double Forecaster::forecast(const Case& red, Horizon horizon) const {
  const auto calibration = calibrations_.find(history_.record(red.record).repo);
  return (calibration == calibrations_.end() ? uncalibrated() : calibration->second.model)
      .predict(features_of(red, horizon));
}

}  // namespace flakecast
