#include "report/advice_json.hpp"
#include "report/json_parts.hpp"

namespace flakecast::report {

std::string quarantine_json(const advice::Quarantine& quarantine) {
  const auto list_of = [](const std::vector<advice::QuarantineEntry>& entries) {
    Json list = Json::array();
    for (const advice::QuarantineEntry& entry : entries) {
      list.push_back({{"test", entry.test}, {"reason", entry.reason}, {"cost", cost_json(entry.cost)}});
      if (entry.tally) put_tally(list.back(), *entry.tally);
      if (entry.finding) list.back()["finding"] = entry.finding->id;
      if (entry.finding && !entry.finding->owners.empty()) list.back()["owners"] = entry.finding->owners;
    }
    return list;
  };
  return json_text({{"quarantine", list_of(quarantine.worth_it)},
                    {"earned_back", list_of(quarantine.earned_back)},
                    {"held_back", list_of(quarantine.held_back)}},
                   2);
}

std::string mark_json(const marks::Mark& mark, const std::filesystem::path& file) {
  Json object{{"file", file.string()}, {"as", to_string(mark.cause)}};
  put_text(object, "test", mark.test);
  put_text(object, "run", mark.run);
  put_text(object, "job", mark.job);
  put_text(object, "repo", mark.repo);
  put_time(object, "until", mark.until);
  return json_text(object, 2);
}

}  // namespace flakecast::report
