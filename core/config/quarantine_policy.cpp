#include "config/quarantine_policy.hpp"

#include "config/yaml_node.hpp"

namespace flakecast::config {
namespace {

uint32_t read_quarantine_count(const YamlNode& node) {
  constexpr int64_t kMost = 1'000'000;
  const int64_t count = node.integer();
  if (count < 0 || count > kMost) throw node.error("expected a number from 0 to {}, not {}", kMost, node.text());
  return count;
}

}  // namespace

QuarantinePolicy read_quarantine_policy(const YamlNode& map) {
  static constexpr auto kKeys = std::to_array<std::string_view>({"alerts", "least_reds", "most", "deadline", "since"});
  map.allow_keys(kKeys);
  QuarantinePolicy policy;
  if (const auto alerts = map.find("alerts")) policy.alerts = alerts->flag();
  if (const auto reds = map.find("least_reds")) policy.least_reds = read_quarantine_count(*reds);
  if (const auto most = map.find("most")) policy.most = read_quarantine_count(*most);
  if (const auto since = map.find("since")) policy.since = since->time();
  if (const auto deadline = map.find("deadline")) {
    policy.deadline = deadline->duration();
    if (policy.deadline == 0) throw deadline->error(R"("deadline" must be longer than 0s)");
  }
  return policy;
}

}  // namespace flakecast::config
