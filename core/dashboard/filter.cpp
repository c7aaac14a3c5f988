#include "dashboard/filter.hpp"

#include <algorithm>

namespace flakecast::dashboard {

Filter::Filter(const analysis::Analysis& analysis, std::string repo, std::string owner)
    : history_(analysis.history()), repo_(std::move(repo)), owner_(std::move(owner)) {
  if (owner_.empty()) return;
  const bool is_nobody = owner_ == kNoOwner;
  owned_.assign(history_.records().size(), is_nobody);
  for (const model::ReportedFinding& finding : analysis.findings) {
    if (is_nobody ? finding.owners.empty() : !finding.owners.contains(owner_)) continue;
    for (const RecordId id : finding.records) owned_[id] = !is_nobody;
  }
}

bool Filter::has_any_of(const model::Texts& owners) const {
  return owner_.empty() || (owner_ == kNoOwner ? owners.empty() : owners.contains(owner_));
}

bool Filter::has(const model::ReportedFinding& finding) const {
  return has_any_of(finding.owners) && std::ranges::any_of(finding.records, [&](RecordId id) { return has_job(id); });
}

bool Filter::has(const model::Incident& incident) const {
  return has_any_of(incident.latest.facet("owners")) &&
         (repo_.empty() || incident.latest.facet("repos").contains(repo_));
}

}  // namespace flakecast::dashboard
