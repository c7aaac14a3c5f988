#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace flakecast {

enum class OptionType {
  text,
  path,  ///< text, which the host resolves against the config file's folder
  integer,
  number,
  flag,
  duration,  ///< such as "90s", "15m" or "14d"
  list,      ///< of texts
  map,       ///< from text to text
};

/// One declaration drives validation, `plugins list` and the reference.
struct Option {
  std::string name;
  OptionType type = OptionType::text;
  std::string fallback{};  ///< the default, as it would be typed in the config; empty if there is none
  std::string help{};
  bool required = false;
  bool secret = false;  ///< never printed or stored
};

std::string_view to_string(OptionType type);

/// The form in which declarations cross the ABI.
std::string to_json(const std::vector<Option>& options);
/// Throws Error if the text is no valid list of declarations.
std::vector<Option> parse_option_declarations(std::string_view json);

/// A plugin's checked options, defaults filled in. One with no value reads as empty, zero or false.
class Options {
 public:
  explicit Options(std::string_view json = "{}");

  std::string text(const std::string& name) const;
  int64_t integer(const std::string& name) const;
  double number(const std::string& name) const;
  bool flag(const std::string& name) const;
  /// In seconds.
  int64_t duration(const std::string& name) const;
  std::vector<std::string> list(const std::string& name) const;
  std::map<std::string, std::string> map(const std::string& name) const;

 private:
  struct Values;
  std::shared_ptr<const Values> values_;
};

}  // namespace flakecast
