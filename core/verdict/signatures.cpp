#include "verdict/signatures.hpp"

#include <re2/re2.h>

#include <flakecast/colours.hpp>
#include <flakecast/text.hpp>

namespace flakecast {
namespace {

constexpr size_t kSignatureBytes = 200;

}  // namespace

std::string mask_line(std::string_view line) {
  static const RE2 folder(R"((^|[\s'"(=])(?:[A-Za-z]:)?(?:[/\\][\w.@~+-]+)+[/\\])");
  static const RE2 number(
      R"((?i)\b(?:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|0x[0-9a-f]+|[0-9a-f]{7,})\b|\d+(?:[.:,-]\d+)*)");
  std::string masked = without_colours(shorten(line, 4 * kSignatureBytes));
  if (masked.find_first_of("/\\") != std::string::npos) RE2::GlobalReplace(&masked, folder, R"(\1…/)");
  RE2::GlobalReplace(&masked, number, "#");
  return masked;
}

uint32_t Signatures::of(Name message) {
  const auto [known, is_new] = by_message_.try_emplace(message);
  auto& [number, first_line] = known->second;
  if (!is_new) return number;
  std::string signature;
  for (const std::string_view raw : split(table_.text(message), '\n')) {
    const std::string_view line = trim(raw);
    if (line.empty() || is_generic_(line)) continue;
    if (!first_line.empty()) {
      signature += " | " + mask_line(line);
      break;
    }
    first_line = line;
    signature = mask_line(line);
  }
  const auto [entry, added] = by_text_.try_emplace(shorten(signature, kSignatureBytes), texts_.size());
  if (added) texts_.push_back(entry->first);
  return number = entry->second;
}

std::string_view Signatures::telling_line(Name message) const { return by_message_.at(message).second; }

}  // namespace flakecast
