#pragma once

#include <flakecast/table_builder.hpp>
#include <map>
#include <memory>

#include "history/relations.hpp"
#include "model/reported_finding.hpp"
#include "verdict/verdicts.hpp"

namespace flakecast::analysis {

/// All that the stages made of some records. The engine fills it in; advice, reports and the dashboard read it.
class Analysis {
 public:
  Analysis(TableBuilder records, history::Relations relations, Time now);

  /// Valid while this lives, even if it is moved.
  const History& history() const { return views_->history; }
  const fc_history& raw() const { return views_->raw; }
  const verdict::Verdicts& verdicts() const { return verdicts_; }
  /// Of the findings that list the record, the one of its own verdict, or else the gravest; null if there is none.
  const model::ReportedFinding* finding_of(RecordId id) const;

  void set_verdicts(verdict::Verdicts verdicts);

  model::Clues clues;
  std::vector<model::ReportedFinding> findings;  ///< ranked
  /// What each detector would keep for the next scan, by the scope that it is stored under.
  std::map<std::string, std::map<std::string, std::string, std::less<>>> detector_states;

 private:
  struct Views {
    Views(const Table& records, const history::Relations& relations)
        : table(records.raw()), raw(relations.view(table)), history(raw) {}
    fc_table table;
    fc_history raw;
    History history;
  };

  TableBuilder records_;
  history::Relations relations_;
  verdict::Verdicts verdicts_;
  std::unique_ptr<Views> views_;
};

/// The texts under a key of a finding's subject, whether it holds one or a list.
std::vector<std::string> subject_texts(const Finding& finding, const std::string& key);

}  // namespace flakecast::analysis
