#pragma once

#include <flakecast/stats.hpp>
#include <unordered_map>

#include "verdict/casebook.hpp"

namespace flakecast {

/// Forecasts whether a re-run would pass, from a red's weights, calibrated on each repository's own past re-runs.
class Forecaster {
 public:
  explicit Forecaster(const Casebook& casebook) : casebook_(casebook), history_(casebook.history()) {}

  /// Call for each record as it finishes. A red's forecast is noted, and a re-run tells whether it came true.
  void observe(RecordId id, Horizon horizon);

  double forecast(const Case& red, Horizon horizon) const;

 private:
  using Features = std::array<double, 8>;

  struct Calibration {
    std::vector<double> features;
    std::vector<double> passed;
    stats::Logistic model;
    size_t next_fit = 1;
  };

  double by_weights(const Case& red, Horizon horizon) const;
  double by_upload_streak(RecordId id) const;
  /// Of the jobs that usually finish before this one: a re-run would start them, and they too can fail.
  double share_not_run(RecordId id, Horizon horizon) const;
  Features features_of(const Case& red, Horizon horizon) const;

  const Casebook& casebook_;
  const History& history_;
  std::unordered_map<RecordId, Features> noted_;
  std::unordered_map<Name, Calibration> calibrations_;
  /// For each repository and platform, how many uploads in a row have failed; and that count at each such failure.
  std::unordered_map<uint64_t, uint32_t> upload_streaks_;
  std::unordered_map<RecordId, uint32_t> streak_at_;
};

}  // namespace flakecast
