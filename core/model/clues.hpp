#pragma once

#include <tsl/robin_map.h>

#include <flakecast/history.hpp>
#include <string>
#include <vector>

namespace flakecast::model {

/// A clue, and who gave it.
struct GivenClue : Clue {
  std::string source{};  ///< a rule's id or a plugin's name
  bool from_plugin = false;
};

using Clues = tsl::robin_map<RecordId, std::vector<GivenClue>>;

}  // namespace flakecast::model
