#pragma once

#include <span>

#include "model/reported_finding.hpp"
#include "verdict/verdicts.hpp"

namespace flakecast {

/// All that the earlier stages have made of a history. It owns nothing.
struct Judged {
  History history;
  const Verdicts& verdicts;
  const Clues& clues;
  std::span<const ReportedFinding> findings;

  const JobGrounds& grounds_of(const Verdict& verdict) const {
    return verdicts.job_grounds[&verdict - verdicts.jobs.data()];
  }
  const TestGrounds& grounds_of(const TestVerdict& verdict) const {
    return verdicts.test_grounds[&verdict - verdicts.tests.data()];
  }

  /// The gravest finding that lists the record; null if none does.
  const ReportedFinding* finding_of(RecordId id) const;
  /// True if the job, or that test of it, passed on another try of the same code.
  bool passed_on_same_code(RecordId id, TestId test = kNone) const;
};

/// The texts under a key of a finding's subject, whether it holds one or a list.
std::vector<std::string> subject_texts(const Finding& finding, const std::string& key);

}  // namespace flakecast
