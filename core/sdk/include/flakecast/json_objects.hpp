// Finds the objects in a file of JSON Lines, a JSON array, or pretty-printed objects, so that each can be parsed
// alone: on any thread, in little memory, and without a broken one costing the others.
#pragma once

#include <flakecast/blocks.hpp>

namespace flakecast {

/// What should be one object. It has not been checked.
struct JsonText {
  uint64_t line;
  std::string_view text;  ///< followed by BlockReader::kPadding readable bytes
  uint64_t number;        ///< its place in the file, from 0
};

struct JsonBlock {
  std::vector<JsonText> objects;
  std::string buffer;
};

class JsonSplitter {
 public:
  explicit JsonSplitter(const Input& input) : JsonSplitter(BlockReader(input), input.head()) {}
  explicit JsonSplitter(std::string_view text) : JsonSplitter(BlockReader(text), text) {}

  /// Replaces the block's objects with the next ones; false at the end.
  /// Throws Error if the file is damaged, or one object is longer than 256 MiB.
  bool next(JsonBlock& block);

 private:
  JsonSplitter(BlockReader blocks, std::string_view head);
  /// Each returns the text that is left over.
  std::string_view split_lines(std::string_view text, std::vector<JsonText>& objects);
  std::string_view split_nested(std::string_view text, std::vector<JsonText>& objects);

  BlockReader blocks_;
  bool one_a_line_;
  char line_end_;
  int open_arrays_ = 0;
  uint64_t line_ = 1;
  uint64_t count_ = 0;
};

/// For recognising a file by its head: the keys of each of the first few objects, as far as they can be read.
std::vector<std::vector<std::string>> sample_json_keys(std::string_view head);

}  // namespace flakecast
