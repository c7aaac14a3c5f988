// The config's `serve` key.
#pragma once

#include <array>
#include <filesystem>
#include <memory>
#include <set>
#include <string>
#include <vector>

namespace flakecast::config {

class YamlNode;

enum class Right {
  read,
  push,  ///< records and reports, and the gate
  act,   ///< on incidents and marks; it includes `read`
};
inline constexpr auto kRightNames = std::to_array<std::string_view>({"read", "push", "act"});

struct Token {
  std::string name;
  std::set<Right> rights{};
  std::set<std::string, std::less<>> repos{};  ///< empty for all
  std::shared_ptr<const YamlNode> secret{};    ///< not yet filled in, so that other commands do without it

  /// Throws Error, quoting nothing, if it is unset or weak.
  std::string resolve() const;
};

struct Serving {
  std::string url{};                 ///< where people reach the dashboard, with no slash at the end; may be empty
  std::vector<std::string> hosts{};  ///< further names that requests may be addressed to
  int64_t max_body_mb = 32;
  std::vector<Token> tokens{};
  std::shared_ptr<const YamlNode> webhook_secret{};
  std::filesystem::path certificate{}, private_key{};  ///< for TLS; both or neither

  /// Empty if there is none. Throws Error, quoting nothing, if it is unset or weak.
  std::string resolve_webhook_secret() const;
};

/// Throws Error, with the file, line and column.
Serving read_serving(const YamlNode& map);

}  // namespace flakecast::config
