#pragma once

#include <flakecast/table_builder.hpp>

#include "advice/judged.hpp"
#include "history/relations.hpp"
#include "model/reported_finding.hpp"
#include "verdict/verdicts.hpp"

namespace flakecast {

/// All that the stages made of some records.
class Analysis {
 public:
  Analysis(TableBuilder records, const HistorySettings& settings, Time now);

  /// Valid while this lives, even if it is moved.
  History history() const { return History(*raw_); }
  const fc_history& raw() const { return *raw_; }

  /// Valid while this stays where it is.
  Judged judged() const { return {history(), verdicts_, clues, findings}; }

  void set_verdicts(Verdicts verdicts);

  Clues clues;
  std::vector<ReportedFinding> findings;  ///< ranked

 private:
  TableBuilder records_;
  Relations relations_;
  Verdicts verdicts_;
  std::unique_ptr<Table> table_;
  std::unique_ptr<fc_history> raw_;
};

}  // namespace flakecast
