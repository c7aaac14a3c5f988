#pragma once

#include <string>

namespace flakecast::serve {

/// schemas/openapi.json, with a path for each command. Throws Error if that file cannot be read.
std::string openapi_json();

}  // namespace flakecast::serve
