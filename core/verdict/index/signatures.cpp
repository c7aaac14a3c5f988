#include "verdict/index/signatures.hpp"

#include <re2/re2.h>

#include <flakecast/colours.hpp>
#include <flakecast/text.hpp>
#include <flakecast/threads.hpp>
#include <unordered_map>

namespace flakecast::verdict::index {
namespace {

constexpr size_t kSignatureBytes = 200;

struct ReadMessage {
  std::string_view first_line;
  std::string signature;
};

ReadMessage read_message(std::string_view message, const IsGeneric& is_generic) {
  ReadMessage read;
  for (const std::string_view raw : split(message, '\n')) {
    const std::string_view line = trim(raw);
    if (line.empty() || is_generic(line)) continue;
    if (!read.first_line.empty()) {
      read.signature += " | " + mask_line(line);
      break;
    }
    read = {line, mask_line(line)};
  }
  read.signature = shorten(read.signature, kSignatureBytes);
  return read;
}

}  // namespace

std::string mask_line(std::string_view line) {
  static const RE2 folder(R"((^|[\s'"(=])(?:[A-Za-z]:)?(?:[/\\][\w.@~+-]+)+[/\\])");
  static const RE2 number(
      R"((?i)\b(?:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|0x[0-9a-f]+|[0-9a-f]{7,})\b|\d+(?:[.:,-]\d+)*)");
  std::string masked = without_colours(shorten(line, 4 * kSignatureBytes));
  if (masked.find_first_of("/\\") != std::string::npos) RE2::GlobalReplace(&masked, folder, R"(\1…/)");
  // A refused request and a failing server are different faults.
  static const RE2 refused(R"(((?:HTTP\S*|(?i:status(?: code)?|returned error):?) )4\d\d\b)");
  static const RE2 temporary(R"(\btmp\w{6,})");
  RE2::GlobalReplace(&masked, refused, R"(\1refused)");
  RE2::GlobalReplace(&masked, temporary, "tmp#");
  RE2::GlobalReplace(&masked, number, "#");
  return masked;
}

Signatures::Signatures(const Table& table, const IsGeneric& is_generic) {
  std::vector<Name> messages;
  const auto add = [&](Name message) {
    if (by_message_.try_emplace(message).second) messages.push_back(message);
  };
  for (const Record& record : table.records()) {
    if (is_red(record)) add(record.message);
    for (const Result& result : table.results(record)) {
      if (result.outcome == outcome::fail) add(result.message);
    }
  }
  std::vector<ReadMessage> read(messages.size());
  for_each_in_parallel(read.size(), [&](size_t at) { read[at] = read_message(table.text(messages[at]), is_generic); });
  std::unordered_map<std::string_view, uint32_t> numbers{{"", 0}};
  for (size_t at = 0; at < read.size(); ++at) {
    const auto [entry, is_new] = numbers.try_emplace(read[at].signature, texts_.size());
    if (is_new) texts_.push_back(read[at].signature);
    by_message_[messages[at]] = {entry->second, read[at].first_line};
  }
}

}  // namespace flakecast::verdict::index
