#include "model/causes.hpp"

#include <algorithm>

namespace flakecast::model {

bool is_about(const Finding& finding, const std::string& key, std::string_view name) {
  return std::ranges::any_of(std::array{key, key + "s"}, [&](const std::string& each) {
    const auto found = finding.subject.find(each);
    if (found == finding.subject.end()) return false;
    const auto* names = std::get_if<1>(&found->second);
    return names ? std::ranges::find(*names, name) != names->end() : std::get<0>(found->second) == name;
  });
}

void add_causes(std::span<const AddedCause> causes, std::vector<ReportedFinding>& findings) {
  for (ReportedFinding& finding : findings) {
    const auto lists = [&](RecordId id) { return std::ranges::binary_search(finding.records, id); };
    for (const AddedCause& added : causes) {
      const bool fits = added.test.empty() ? !finding.subject.contains("test") && is_about(finding, "job", added.job)
                                           : is_about(finding, "test", added.test);
      if (fits && (added.records.empty() || std::ranges::any_of(added.records, lists)) &&
          std::ranges::count(finding.causes, added.cause.text, &FlakeCause::text) == 0)
        finding.causes.push_back(added.cause);
    }
  }
}

void tell_causes(ReportedFinding& finding) {
  std::vector<FlakeCause> told = finding.causes;
  if (finding.symptom) told.push_back(*finding.symptom);
  auto place = finding.details.begin() + (finding.details.empty() ? 0 : 1);
  for (const FlakeCause& cause : told) place = finding.details.insert(place, cause.text) + 1;
  const auto advising = std::ranges::find_if(told, [](const FlakeCause& cause) { return !cause.advice.empty(); });
  if (advising != told.end() && !finding.resolved) finding.advice = advising->advice;
}

}  // namespace flakecast::model
