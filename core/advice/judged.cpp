#include "advice/judged.hpp"

#include <algorithm>

namespace flakecast {

const ReportedFinding* Judged::finding_of(RecordId id) const {
  const ReportedFinding* gravest = nullptr;
  for (const ReportedFinding& finding : findings) {
    if ((!gravest || finding.severity > gravest->severity) && std::ranges::binary_search(finding.records, id))
      gravest = &finding;
  }
  return gravest;
}

bool Judged::passed_on_same_code(RecordId id, TestId test) const {
  return std::ranges::any_of(history.records_of(history.sequence_of(id)), [&](RecordId other) {
    const Record& record = history.record(other);
    return record.outcome == outcome::pass || (test != kNone && history.outcome_of(record, test) == outcome::pass);
  });
}

std::vector<std::string> subject_texts(const Finding& finding, const std::string& key) {
  const auto found = finding.subject.find(key);
  if (found == finding.subject.end()) return {};
  if (const auto* text = std::get_if<std::string>(&found->second)) return {*text};
  return std::get<std::vector<std::string>>(found->second);
}

}  // namespace flakecast
