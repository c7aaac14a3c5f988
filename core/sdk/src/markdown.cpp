#include <fmt/core.h>

#include <cctype>
#include <flakecast/markdown.hpp>
#include <flakecast/text.hpp>

namespace flakecast {
namespace {

bool is_word_character(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0; }

bool could_be_markup(std::string_view text, size_t at) {
  const char c = text[at];
  const std::string_view after = text.substr(at + 1);
  if (c == '_') return at == 0 || after.empty() || !is_word_character(text[at - 1]) || !is_word_character(after[0]);
  // What would start a list or a rule if the text came first in a line.
  const bool leads = at == text.find_first_not_of(" 0123456789");
  if (c == '.' || c == ')') return leads && (after.empty() || after[0] == ' ');
  if (c == '-' || c == '+' || c == '=' || c == ':') return at == text.find_first_not_of(' ');
  return std::string_view("\\`*[]<>|~&#$").find(c) != std::string_view::npos;
}

std::string markdown_address(std::string_view url) {
  std::string encoded;
  for (const char c : url) {
    const bool plain = is_word_character(c) || std::string_view("-._~:/?#@!$&+,;=%").find(c) != std::string_view::npos;
    encoded += plain ? std::string(1, c) : fmt::format("%{:02X}", static_cast<unsigned char>(c));
  }
  return encoded;
}

}  // namespace

std::string markdown_text(std::string_view raw) {
  const std::string text = printable(raw);
  std::string escaped;
  for (size_t at = 0; at < text.size(); ++at) {
    if (could_be_markup(text, at)) escaped += '\\';
    escaped += text[at];
    // A backslash does not stop GitHub from notifying a name or linking an issue; a space of no width does.
    const bool before_digit = std::isdigit(static_cast<unsigned char>(text[at + 1])) != 0;
    if (text[at] == '@' || (text[at] == '#' && before_digit)) escaped += "&#8203;";
  }
  return escaped;
}

std::string markdown_code(std::string_view raw) {
  return raw.empty() || raw.find('`') != std::string_view::npos ? markdown_text(raw)
                                                                : fmt::format("`{}`", printable(raw));
}

std::string markdown_link(std::string markdown, std::string_view url) {
  if (!url.starts_with("https://") && !url.starts_with("http://")) return markdown;
  return fmt::format("[{}]({})", markdown, markdown_address(url));
}

}  // namespace flakecast
