#include "config/gate_policy.hpp"

#include <cmath>

#include "config/yaml_node.hpp"

namespace flakecast::config {
namespace {

double read_share(const YamlNode& node) {
  const double share = node.number();
  if (share < 0 || share > 1) throw node.error("expected a number from 0 to 1, not {}", node.text());
  return share;
}

}  // namespace

GatePolicy read_gate_policy(const YamlNode& map) {
  static constexpr auto kKeys =
      std::to_array<std::string_view>({"excuse", "confidence", "least_tests", "trust_plugins", "most_retries"});
  static constexpr auto kExcuses = std::to_array<std::string_view>({"flaky", "inherited", "infra"});
  static constexpr std::array kCauses{cause::flaky, cause::inherited, cause::infra};
  map.allow_keys(kKeys);
  GatePolicy policy;
  if (const auto excuse = map.find("excuse")) {
    policy.excuse.clear();
    for (const YamlNode& word : excuse->items()) policy.excuse.insert(kCauses[word.one_of(kExcuses, "excuse")]);
  }
  if (const auto confidence = map.find("confidence")) policy.confidence = read_share(*confidence);
  if (const auto share = map.find("least_tests")) policy.least_tests = read_share(*share);
  if (const auto trust = map.find("trust_plugins")) policy.trust_plugins = trust->flag();
  if (const auto most = map.find("most_retries")) {
    const double count = most->number();
    if (count < 1 || count > 100 || count != std::floor(count))
      throw most->error("expected a whole number from 1 to 100, not {}", most->text());
    policy.most_retries = static_cast<uint32_t>(count);
  }
  return policy;
}

}  // namespace flakecast::config
