#include "report/advice_json.hpp"
#include "report/json_parts.hpp"

namespace flakecast::report {
namespace {

void put_recovery(Json& object, const advice::Recovery& recovery) {
  object["passes"] = recovery.passes;
  object["passes_left"] = recovery.passes_left;
  if (recovery.fix) object["fix"] = {{"commit", recovery.fix->commit}, {"state", word_for(recovery.fix->state)}};
}

}  // namespace

std::string quarantine_json(const advice::Quarantine& quarantine) {
  const auto list_of = [](const std::vector<advice::QuarantineEntry>& entries) {
    Json list = Json::array();
    for (const advice::QuarantineEntry& entry : entries) {
      list.push_back({{"test", entry.test}, {"reason", entry.reason}, {"cost", cost_json(entry.cost)}});
      if (entry.tally) put_tally(list.back(), *entry.tally);
      if (entry.finding) list.back()["finding"] = entry.finding->id;
      if (!entry.owners.empty()) list.back()["owners"] = entry.owners;
      put_text(list.back(), "link", entry.link);
      put_time(list.back(), "since", entry.since);
      put_time(list.back(), "deadline", entry.deadline);
      if (entry.deadline) list.back()["overdue"] = entry.overdue;
      if (entry.recovery) put_recovery(list.back(), *entry.recovery);
    }
    return list;
  };
  return json_text({{"quarantine", list_of(quarantine.worth_it)},
                    {"earned_back", list_of(quarantine.earned_back)},
                    {"held_back", list_of(quarantine.held_back)}},
                   2);
}

std::string mark_json(const marks::Mark& mark, const std::filesystem::path& file,
                      const std::optional<advice::Recovery>& recovery) {
  Json object{{"file", file.string()}};
  if (!mark.is_fix()) object["as"] = to_string(mark.cause);
  put_text(object, "fixed", mark.fixed);
  put_text(object, "test", mark.test);
  put_text(object, "run", mark.run);
  put_text(object, "job", mark.job);
  put_text(object, "repo", mark.repo);
  put_time(object, "until", mark.until);
  put_text(object, "by", mark.by);
  put_text(object, "owner", mark.owner);
  put_text(object, "link", mark.link);
  put_time(object, "deadline", mark.deadline);
  if (recovery) put_recovery(object, *recovery);
  return json_text(object, 2);
}

}  // namespace flakecast::report
