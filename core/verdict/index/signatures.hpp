#pragma once

#include <tsl/robin_map.h>

#include <flakecast/table.hpp>
#include <functional>
#include <string>
#include <vector>

namespace flakecast::verdict::index {

/// True for a line of a message that names no cause.
using IsGeneric = std::function<bool(std::string_view line)>;

/// The line with its numbers, hashes, addresses and folders masked.
std::string mask_line(std::string_view line);

/// Numbers the masked messages of a table's reds and failed tests. Signature 0 says nothing.
class Signatures {
 public:
  Signatures(const Table& table, const IsGeneric& is_generic);

  uint32_t of(Name message) const { return by_message_.at(message).number; }
  /// The first line that is not generic; empty if there is none.
  std::string_view first_line(Name message) const { return by_message_.at(message).first_line; }
  /// By number.
  const std::vector<std::string>& texts() const { return texts_; }

 private:
  struct Entry {
    uint32_t number = 0;
    std::string_view first_line;
  };

  std::vector<std::string> texts_{""};
  tsl::robin_map<Name, Entry> by_message_;
};

}  // namespace flakecast::verdict::index
