// Values that are kept as JSON. A member that is missing takes its default, so adding one needs no migration.
#pragma once

#include <nlohmann/json.hpp>

#include "model/wire.hpp"
#include "store/stored_secrets.hpp"

namespace flakecast::store {

inline std::string to_document(const nlohmann::json& value) {
  return value.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

/// It is masked, since a reader takes an older store as it is.
template <class T>
T from_document(std::string_view document) try {
  return nlohmann::json::parse(mask_document(document)).get<T>();
} catch (const nlohmann::json::exception& error) {
  throw model::damaged_store(error.what());
}

}  // namespace flakecast::store
