// The values that the store's encodings are made of, the same on every machine. docs/store.md describes them.
#pragma once

#include <bit>
#include <cstdint>
#include <flakecast/error.hpp>
#include <string>

namespace flakecast::model {

/// The first number of every body.
inline constexpr uint64_t kEncodingVersion = 1;

inline Error damaged_store(std::string_view what) { return Error("the store is damaged: {}", what); }

class WireWriter {
 public:
  WireWriter() { number(kEncodingVersion); }

  /// Seven bits a byte, the lowest first. A negative number is written as its two's complement.
  void number(uint64_t value) {
    for (; value >= 0x80; value >>= 7) bytes_ += static_cast<char>(value | 0x80);
    bytes_ += static_cast<char>(value);
  }
  void text(std::string_view value) {
    number(value.size());
    bytes_ += value;
  }
  /// With no length.
  void bytes(std::string_view value) { bytes_ += value; }
  void id(int64_t value) { fixed(value, sizeof value); }
  void real(float value) { fixed(std::bit_cast<uint32_t>(value), sizeof value); }
  void real(double value) { fixed(std::bit_cast<uint64_t>(value), sizeof value); }

  std::string take() { return std::move(bytes_); }

 private:
  void fixed(uint64_t value, size_t size) {
    for (size_t i = 0; i < size; ++i) bytes_ += static_cast<char>(value >> 8 * i);
  }

  std::string bytes_;
};

/// Throws Error rather than read past the end.
class WireReader {
 public:
  explicit WireReader(std::string_view bytes) : rest_(bytes) {
    if (number() != kEncodingVersion) throw damaged_store("a row has an unknown encoding");
  }

  uint64_t number() {
    uint64_t value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
      const uint64_t byte = fixed(1);
      value |= (byte & 0x7f) << shift;
      if (byte < 0x80) return value;
    }
    throw damaged_store("a number has no end");
  }
  bool at_end() const { return rest_.empty(); }
  /// A number that is less than `limit`.
  uint64_t below(uint64_t limit) {
    const uint64_t value = number();
    if (value >= limit) throw damaged_store("a number is out of range");
    return value;
  }
  /// The number of items that follow.
  size_t count() { return below(rest_.size()); }
  std::string_view text() { return bytes(number()); }
  int64_t id() { return fixed(sizeof(int64_t)); }
  float real32() { return std::bit_cast<float>(static_cast<uint32_t>(fixed(sizeof(float)))); }
  double real64() { return std::bit_cast<double>(fixed(sizeof(double))); }
  std::string_view bytes(size_t size) {
    if (size > rest_.size()) throw damaged_store("a row is cut short");
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }

 private:
  uint64_t fixed(size_t size) {
    const std::string_view taken = bytes(size);
    uint64_t value = 0;
    for (size_t i = 0; i < size; ++i) value |= uint64_t{static_cast<unsigned char>(taken[i])} << 8 * i;
    return value;
  }

  std::string_view rest_;
};

}  // namespace flakecast::model
