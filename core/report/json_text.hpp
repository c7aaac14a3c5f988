// Private to this folder.
#pragma once

#include <nlohmann/json.hpp>

namespace flakecast {

using Json = nlohmann::ordered_json;

/// ASCII only, so that it is safe for a terminal too. Bytes that are no UTF-8 become U+FFFD.
inline std::string json_text(const Json& value, int indent = -1) {
  return value.dump(indent, ' ', true, Json::error_handler_t::replace);
}

}  // namespace flakecast
