#include <algorithm>

#include "dashboard/views.hpp"
#include "report/advice_json.hpp"

namespace flakecast::dashboard {

report::Json audit_view(const Snapshot& snapshot, const Filter& filter) {
  constexpr size_t kMostMistakes = 500;
  std::vector<advice::AuditedJob> jobs;
  std::ranges::copy_if(snapshot.audit().jobs, std::back_inserter(jobs),
                       [&](const advice::AuditedJob& job) { return filter.has_red(job.record); });
  report::Json json = report::Json::parse(report::audit_json(snapshot.history(), advice::audit_of(std::move(jobs))));
  for (const char* part : {"verdicts", "gate"}) {
    report::Json& real = json[part]["real"];
    if (real.size() > kMostMistakes) real.erase(real.begin(), real.end() - kMostMistakes);
  }
  return json;
}

}  // namespace flakecast::dashboard
