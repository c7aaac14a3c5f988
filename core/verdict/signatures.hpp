#pragma once

#include <flakecast/table.hpp>
#include <string>
#include <unordered_map>
#include <vector>

#include "verdict/verdicts.hpp"

namespace flakecast {

/// The first lines of a message that say something, with numbers, hashes, addresses and folders masked.
std::string mask_message(std::string_view message, const IsGeneric& is_generic);

/// Numbers the masked messages of a table. Signature 0 says nothing.
class Signatures {
 public:
  Signatures(const Table& table, IsGeneric is_generic) : table_(table), is_generic_(std::move(is_generic)) {}

  uint32_t of(Name message);
  const std::vector<std::string>& texts() const { return texts_; }

 private:
  Table table_;
  IsGeneric is_generic_;
  std::vector<std::string> texts_{""};
  std::unordered_map<std::string, uint32_t> by_text_{{"", 0}};
  std::unordered_map<Name, uint32_t> by_message_{{0, 0}};
};

}  // namespace flakecast
