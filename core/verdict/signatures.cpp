#include "verdict/signatures.hpp"

#include <re2/re2.h>

#include <flakecast/text.hpp>

namespace flakecast {
namespace {

constexpr size_t kSignatureLines = 2;
constexpr size_t kSignatureBytes = 200;

std::string mask_line(std::string_view line) {
  static const RE2 colour(R"(\x1b\[[0-9;]*[A-Za-z])");
  static const RE2 folder(R"((^|[\s'"(=])(?:[A-Za-z]:)?(?:[/\\][\w.@~+-]+)+[/\\])");
  static const RE2 number(
      R"((?i)\b(?:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|0x[0-9a-f]+|[0-9a-f]{7,})\b|\d+(?:[.:,-]\d+)*)");
  std::string masked = shorten(line, 4 * kSignatureBytes);
  if (masked.find('\x1b') != std::string::npos) RE2::GlobalReplace(&masked, colour, "");
  if (masked.find_first_of("/\\") != std::string::npos) RE2::GlobalReplace(&masked, folder, R"(\1…/)");
  RE2::GlobalReplace(&masked, number, "#");
  return masked;
}

}  // namespace

std::string mask_message(std::string_view message, const IsGeneric& is_generic) {
  std::string signature;
  size_t lines = 0;
  for (const std::string_view raw : split(message, '\n')) {
    const std::string_view line = trim(raw);
    if (line.empty() || is_generic(line)) continue;
    signature += (lines ? " | " : "") + mask_line(line);
    if (++lines == kSignatureLines) break;
  }
  return shorten(signature, kSignatureBytes);
}

uint32_t Signatures::of(Name message) {
  if (const auto known = by_message_.find(message); known != by_message_.end()) return known->second;
  const auto [entry, added] = by_text_.try_emplace(mask_message(table_.text(message), is_generic_), texts_.size());
  if (added) texts_.push_back(entry->first);
  return by_message_[message] = entry->second;
}

}  // namespace flakecast
