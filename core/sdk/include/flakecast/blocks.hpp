#pragma once

#include <flakecast/plugin.hpp>
#include <functional>

namespace flakecast {

/// Streams a file in large blocks, for a reader that takes the whole items from each and puts back the rest.
class BlockReader {
 public:
  /// So many bytes after a block may be read, as SIMD parsers do.
  static constexpr size_t kPadding = 64;

  /// The input, or the text, must outlive this.
  explicit BlockReader(const Input& input);
  explicit BlockReader(std::string_view text);

  /// What was put back, followed by more of the file. The result lies in `buffer`, which is worth reusing.
  /// Throws Error if the file is damaged.
  std::string_view next(std::string& buffer);
  void put_back(std::string_view rest) { rest_ = rest; }
  /// True if nothing follows the last block.
  bool at_end() const { return at_end_; }

 private:
  std::function<size_t(char*, size_t)> read_;
  size_t step_;
  std::string rest_;
  bool at_end_ = false;
};

}  // namespace flakecast
