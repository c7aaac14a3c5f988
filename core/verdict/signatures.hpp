#pragma once

#include <flakecast/table.hpp>
#include <string>
#include <unordered_map>
#include <vector>

#include "verdict/verdicts.hpp"

namespace flakecast {

/// The line with its numbers, hashes, addresses and folders masked.
std::string mask_line(std::string_view line);

/// Numbers the masked messages of a table. Signature 0 says nothing.
class Signatures {
 public:
  Signatures(const Table& table, IsGeneric is_generic) : table_(table), is_generic_(std::move(is_generic)) {}

  uint32_t of(Name message);
  /// The first line that says something, of a message that `of` has seen; empty if there is none.
  std::string_view telling_line(Name message) const;
  const std::vector<std::string>& texts() const { return texts_; }

 private:
  Table table_;
  IsGeneric is_generic_;
  std::vector<std::string> texts_{""};
  std::unordered_map<std::string, uint32_t> by_text_{{"", 0}};
  std::unordered_map<Name, std::pair<uint32_t, std::string_view>> by_message_{{0, {}}};
};

}  // namespace flakecast
