#include "engine/confinement.hpp"

#include <algorithm>

#include "model/collector.hpp"

namespace flakecast::engine {
namespace {

bool lies_in(const model::FindingSummary& finding, const Scope& scope) {
  return !finding.facet("repos").empty() && std::ranges::includes(scope.repos, finding.facet("repos"));
}

/// Without reds, nothing shows which records it was found in.
bool may_tell_of_others(const model::Incident& incident) {
  const model::FindingSummary& latest = incident.latest;
  const bool is_about_machines = latest.role == Role::machine_fault || !latest.facet("pools").empty();
  return is_about_machines || latest.reds.empty() || !incident.merged_into.empty();
}

}  // namespace

void confine(std::vector<model::Incident>& incidents, const Scope& scope) {
  if (scope.repos.empty()) return;
  std::erase_if(incidents, [&](const model::Incident& incident) {
    return !lies_in(incident.latest, scope) || may_tell_of_others(incident);
  });
  model::Texts ids;
  for (const model::Incident& incident : incidents) ids.insert(incident.id);
  for (model::Incident& incident : incidents) {
    if (!ids.contains(incident.explained_by)) incident.explained_by.clear();
  }
}

void confine(std::vector<marks::Mark>& marks, const Scope& scope) {
  if (scope.repos.empty()) return;
  std::erase_if(marks, [&](const marks::Mark& mark) { return !mark.repo.empty() && !scope.has(mark.repo); });
  for (marks::Mark& mark : marks) {
    if (mark.repo.empty()) mark.note = mark.by = mark.owner = mark.link = "";
  }
}

void drop_marks_of_other_tests(std::vector<marks::Mark>& marks, const Scope& scope, const Table& history) {
  if (scope.repos.empty()) return;
  std::erase_if(marks, [&](const marks::Mark& mark) { return mark.repo.empty() && !history.find_name(mark.test); });
}

void confine(TableBuilder& records, const Scope& scope) {
  if (scope.repos.empty()) return;
  const Table table = records.table();
  std::vector<Record> own;
  std::ranges::copy_if(table.records(), std::back_inserter(own),
                       [&](const Record& record) { return scope.has(table.text(record.repo)); });
  fc_table part = table.raw();
  part.records = to_abi(own);
  model::Collector kept;
  kept.add(Table(part));
  records = kept.finish();
}

}  // namespace flakecast::engine
