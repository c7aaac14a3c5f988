// Scores what flakecast would have said at the time against what came after.
#pragma once

#include "advice/excuses.hpp"

namespace flakecast::advice {

struct ForecastScore {
  struct Band {
    double low, high;
    uint32_t reruns = 0;
    double forecast = 0;  ///< the mean
    double passed = 0;    ///< the share
  };

  /// With fewer re-runs, or fewer of either outcome, the scores would be noise.
  static constexpr uint32_t kLeastReruns = 30;
  static constexpr uint32_t kLeastOfEach = 5;

  uint32_t reruns = 0;
  uint32_t passed = 0;
  // The rest is set only if there are enough.
  double auc = 0;
  double brier = 0;
  std::vector<Band> bands{};  ///< those that are not empty

  bool is_enough() const { return reruns >= kLeastReruns && std::min(passed, reruns - passed) >= kLeastOfEach; }
  double base_rate() const { return static_cast<double>(passed) / reruns; }
  double base_brier() const { return base_rate() * (1 - base_rate()); }
  /// Above 0 is better than always giving the base rate.
  double skill() const { return 1 - brier / base_brier(); }
};

/// What became of some failed jobs that were excused. Each counts in one of the three.
struct ExcuseScore {
  struct Mistake {
    RecordId record;
    Cause said;
  };

  uint32_t excused = 0;
  uint32_t borne_out = 0;  ///< the same code passed, or a person agreed
  uint32_t untested = 0;
  std::vector<Mistake> real{};
};

/// The verdicts on the failures that later results or a mark settled: see history::Settled.
struct VerdictScore {
  /// With fewer the shares would be noise.
  static constexpr uint32_t kLeastSettled = 30;
  static constexpr double kSure = 0.9;

  uint32_t cleared = 0;     ///< not the change's fault
  uint32_t own_faults = 0;  ///< confirmed, fixed, or marked as broken
  uint32_t blamed = 0;      ///< of the cleared, called broken
  uint32_t excused = 0;     ///< of the own faults, called flaky, inherited or infra
  uint32_t silent = 0;      ///< of both, given any other verdict
  uint32_t sure = 0;
  uint32_t sure_wrong = 0;
  std::optional<double> own_fault_auc{};

  uint32_t settled() const { return cleared + own_faults; }
  bool is_enough() const { return settled() >= kLeastSettled; }
};

/// A kind of data that many of the failed jobs lack.
struct MissingData {
  std::string_view name;
  uint32_t failed_jobs;
  std::string_view advice;
};

/// What was said of one failed job as it ended, and what came of it.
struct AuditedJob {
  RecordId record = kNone;
  Cause said = cause::unknown;
  double confidence = 0, p_retry_pass = 0, p_own_fault = 0;
  bool passed_gate = false;
  std::array<bool, 5> lacks{};  ///< each kind of data that may be missing
  std::optional<bool> rerun_passed{};
  std::optional<bool> own_fault{};  ///< nothing if that was never settled
  bool passed_on_same_code = false;
};

struct Audit {
  uint32_t failed_jobs = 0;
  ForecastScore forecasts{};
  ExcuseScore by_verdict{};  ///< called flaky, inherited or infra
  ExcuseScore by_gate{};
  VerdictScore verdicts{};
  std::vector<MissingData> missing{};  ///< what would help most comes first
  std::vector<AuditedJob> jobs{};

  /// Whether it can be trusted here, in a sentence.
  std::string answer() const;
};

/// Each forecast with whether the re-run passed.
ForecastScore score_forecasts(std::vector<std::pair<double, bool>> outcomes);

/// The audit of some of the failed jobs, such as those of one repository.
Audit audit_of(std::vector<AuditedJob> jobs);

/// Both are of the same records. `blind` must not know the marks, which are part of what came after. Of `hindsight`
/// only the relations and the marks are used, and none of its own opinions.
Audit audit(const analysis::Analysis& blind, const analysis::Analysis& hindsight, const config::GatePolicy& policy);

}  // namespace flakecast::advice
