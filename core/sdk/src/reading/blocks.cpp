#include <algorithm>
#include <flakecast/blocks.hpp>

namespace flakecast {

BlockReader::BlockReader(const Input& input)
    : read_(std::bind_front(&Input::read, input)), step_(input.head().size() + 1) {}

BlockReader::BlockReader(std::string_view text)
    : read_([text](char* buffer, size_t capacity) mutable {
        const size_t count = text.copy(buffer, capacity);
        text.remove_prefix(count);
        return count;
      }),
      step_(text.size() + 1) {}

std::string_view BlockReader::next(std::string& buffer) {
  // Small files get small buffers, and a block is still in the processor's cache when it is parsed.
  constexpr size_t kLargestStep = 512 << 10;
  const size_t kept = rest_.size();
  const size_t step = std::max(step_, kept);
  step_ = std::min(2 * step_, kLargestStep);
  if (buffer.size() < kept + step + kPadding) buffer.resize(kept + step + kPadding);
  rest_.copy(buffer.data(), kept);
  rest_.clear();
  const size_t count = at_end_ ? 0 : read_(buffer.data() + kept, step);
  at_end_ = count == 0;
  return {buffer.data(), kept + count};
}

}  // namespace flakecast
