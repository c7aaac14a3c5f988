#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <flakecast/text.hpp>
#include <ostream>

#include "report/page.hpp"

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
  if (c == '-' || c == '+' || c == '=') return at == text.find_first_not_of(' ');
  return std::string_view("\\`*[]<>|~&#$").find(c) != std::string_view::npos;
}

std::string markdown_text(std::string_view raw) {
  const std::string text = printable(raw);
  std::string escaped;
  for (size_t at = 0; at < text.size(); ++at) {
    if (could_be_markup(text, at)) escaped += '\\';
    escaped += text[at];
    // A backslash does not stop GitHub from notifying a name; a space of no width does.
    if (text[at] == '@') escaped += "&#8203;";
  }
  return escaped;
}

std::string markdown_address(std::string_view url) {
  std::string encoded;
  for (const char c : url) {
    const bool plain = is_word_character(c) || std::string_view("-._~:/?#@!$&+,;=%").find(c) != std::string_view::npos;
    encoded += plain ? std::string(1, c) : fmt::format("%{:02X}", static_cast<unsigned char>(c));
  }
  return encoded;
}

/// Joins neighbours that differ only in colour, which Markdown does not have.
Line without_colour(const Line& line) {
  Line joined;
  for (Span span : line) {
    if (span.tone != Tone::strong) span.tone = Tone::plain;
    Span* last = joined.empty() ? nullptr : &joined.back();
    if (last && last->tone == span.tone && last->verbatim == span.verbatim && last->url == span.url) {
      last->text += span.text;
    } else {
      joined.push_back(std::move(span));
    }
  }
  return joined;
}

std::string markdown_line(const Line& line, bool emphasis = true) {
  std::string markdown;
  for (const Span& span : without_colour(line)) {
    std::string text = markdown_text(span.text);
    if (span.verbatim && span.text.find('`') == std::string::npos) text = fmt::format("`{}`", printable(span.text));
    if (emphasis && span.tone == Tone::strong && !trim(text).empty()) text = fmt::format("**{}**", trim(text));
    if (is_web_address(span.url)) text = fmt::format("[{}]({})", text, markdown_address(span.url));
    markdown += text;
  }
  return std::string(trim(markdown));
}

class MarkdownPage final : public Page {
 public:
  explicit MarkdownPage(std::ostream& out) : out_(out) {}

  void paragraph(const Line& line) override { block() << markdown_line(line) << '\n'; }
  void heading(const std::string& text) override { block() << "## " << markdown_text(text) << '\n'; }
  void title(const Line& line) override { block() << "### " << markdown_line(line, false) << '\n'; }

  void row(const Span& label, const Line& line) override {
    const bool continues = in_list_ && label.text.empty();
    if (!in_list_) block();
    in_list_ = true;
    out_ << (continues ? "  - " : "- ");
    if (!label.text.empty()) out_ << "**" << markdown_text(label.text) << "**: ";
    out_ << markdown_line(line) << '\n';
  }

 private:
  std::ostream& block() {
    in_list_ = false;
    return std::exchange(started_, true) ? out_ << '\n' : out_;
  }

  std::ostream& out_;
  bool started_ = false;
  bool in_list_ = false;
};

}  // namespace

std::unique_ptr<Page> markdown_page(std::ostream& out) { return std::make_unique<MarkdownPage>(out); }

}  // namespace flakecast
