#include "slack/blocks.hpp"

#include <flakecast/text.hpp>

#include "common/template.hpp"

namespace flakecast::sinks {
namespace {

// Slack counts characters; bytes are never fewer.
constexpr size_t kLongestHeader = 150;
constexpr size_t kLongestSection = 3000;
/// Slack allows 50 blocks, but nobody reads that far.
constexpr size_t kMostSections = 4;

/// Shortens escaped text without leaving half an entity or half a link.
std::string shorten_markup(std::string_view text, size_t limit) {
  std::string cut = shorten(text, limit);
  if (text.size() <= limit) return cut;
  for (const std::string_view pair : {"<>", "&;"}) {
    const size_t start = cut.rfind(pair[0]);
    if (start != std::string::npos && cut.find(pair[1], start) == std::string::npos)
      cut.replace(start, cut.size(), "…");
  }
  return cut;
}

std::vector<std::string> sections_of(std::string_view mrkdwn) {
  std::vector<std::string> sections;
  for (const std::string_view whole : split(mrkdwn, '\n')) {
    const std::string line = shorten_markup(whole, kLongestSection);
    if (!sections.empty() && sections.back().size() + 1 + line.size() <= kLongestSection) {
      sections.back() += '\n' + line;
    } else if (!trim(line).empty()) {
      sections.push_back(line);
    }
  }
  if (sections.size() > kMostSections) {
    sections.resize(kMostSections);
    sections.emplace_back("_Cut short. `flakecast incidents` has the rest._");
  }
  return sections;
}

}  // namespace

nlohmann::json slack_message(std::string_view headline, std::string_view mrkdwn) {
  const std::string escaped = escape_angles(headline);
  nlohmann::json message{{"text", escaped}, {"mrkdwn", false}, {"unfurl_links", false}, {"unfurl_media", false}};
  nlohmann::json& blocks = message["blocks"];
  blocks.push_back(
      {{"type", "header"},
       {"text", {{"type", "plain_text"}, {"text", shorten_markup(escaped, kLongestHeader)}, {"emoji", false}}}});
  for (const std::string& section : sections_of(mrkdwn)) {
    // Without `verbatim`, Slack would turn a bare @channel into a mention.
    blocks.push_back({{"type", "section"}, {"text", {{"type", "mrkdwn"}, {"text", section}, {"verbatim", true}}}});
  }
  return message;
}

}  // namespace flakecast::sinks
