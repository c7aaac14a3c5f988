#include "analysis/analysis.hpp"

#include <algorithm>

namespace flakecast::analysis {

Analysis::Analysis(TableBuilder records, history::Relations relations, Time now)
    : records_(std::move(records)),
      relations_(std::move(relations)),
      views_(std::make_unique<Views>(records_.table(), relations_)) {
  views_->raw.now = now || history().records().empty() ? now : time_of(history().records().back());
  views_->history = History(views_->raw);
}

void Analysis::set_verdicts(verdict::Verdicts verdicts) {
  verdicts_ = std::move(verdicts);
  views_->raw.verdicts = to_abi(verdicts_.jobs);
  views_->raw.test_verdicts = to_abi(verdicts_.tests);
  views_->history = History(views_->raw);
}

const model::ReportedFinding* Analysis::finding_of(RecordId id) const {
  const Verdict* verdict = history().verdict_of(id);
  const Cause cause = verdict ? verdict->cause : cause::unknown;
  const model::ReportedFinding* best = nullptr;
  for (const model::ReportedFinding& finding : findings) {
    if (can_explain(finding, cause) && (!best || explains_better(finding, *best, cause)) &&
        std::ranges::binary_search(finding.records, id))
      best = &finding;
  }
  return best;
}

std::vector<std::string> subject_texts(const Finding& finding, const std::string& key) {
  const auto found = finding.subject.find(key);
  if (found == finding.subject.end()) return {};
  if (const auto* text = std::get_if<std::string>(&found->second)) return {*text};
  return std::get<std::vector<std::string>>(found->second);
}

}  // namespace flakecast::analysis
