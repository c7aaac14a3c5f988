#pragma once

#include <flakecast/csv.hpp>
#include <map>
#include <nlohmann/json.hpp>

namespace flakecast::events {

using Json = nlohmann::json;

/// Where each fact stands in an event file or a row of the flattened table.
class FieldMap {
 public:
  /// `own` maps a field to a key, or to a path of keys joined by dots. Throws Error for an unknown field.
  explicit FieldMap(const std::map<std::string, std::string>& own);

  /// Null if the object does not have the field.
  const Json* find(const Json& object, std::string_view field) const;
  /// Empty if the object does not have the field, or it holds null, a list or an object.
  std::string text(const Json& object, std::string_view field) const;

  /// True if an object with these keys, or a table with these columns, holds events.
  bool fits(Cells keys) const;

 private:
  bool is_among(std::string_view field, Cells keys) const;

  std::map<std::string, std::vector<std::string>, std::less<>> paths_;
  std::vector<std::string> telling_fields_{"component"};
};

}  // namespace flakecast::events
