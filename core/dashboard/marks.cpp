#include "dashboard/views.hpp"

namespace flakecast::dashboard {

void put_marks(report::Json& object, const Snapshot& snapshot, std::string_view repo,
               const std::function<bool(const marks::Mark&)>& is_meant) {
  for (const marks::Mark& mark : snapshot.marks()) {
    if ((!mark.repo.empty() && mark.repo != repo) || !is_meant(mark)) continue;
    report::Json& entry = object["marks"].emplace_back(report::Json{{"text", marks::describe(mark)}});
    report::put_text(entry, "by", mark.by);
  }
}

}  // namespace flakecast::dashboard
