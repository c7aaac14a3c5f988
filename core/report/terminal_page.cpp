#include <fmt/color.h>

#include <flakecast/text.hpp>
#include <ostream>
#include <utility>

#include "report/page.hpp"

namespace flakecast::report {
namespace {

/// fmt pads by columns and not by bytes, so the padding tells how wide the text is.
size_t columns_of(std::string_view text) { return 2 * text.size() - fmt::formatted_size("{:{}}", text, text.size()); }

fmt::text_style style_of(Tone tone) {
  switch (tone) {
    case Tone::strong:
      return fmt::emphasis::bold;
    case Tone::faint:
      return fmt::emphasis::faint;
    case Tone::good:
      return fg(fmt::terminal_color::green);
    case Tone::warning:
      return fg(fmt::terminal_color::yellow);
    case Tone::bad:
      return fg(fmt::terminal_color::red);
    case Tone::plain:
      break;
  }
  return {};
}

class TerminalPage final : public Page {
 public:
  TerminalPage(std::ostream& out, TerminalStyle style) : out_(out), style_(style) {}

  void paragraph(const Line& line) override {
    if (last_ != Block::paragraph) separate();
    wrap(line, 0, 0);
    last_ = Block::paragraph;
  }

  void heading(const std::string& text) override {
    separate();
    const std::string safe = printable(text);
    out_ << painted(safe, Tone::strong) << '\n' << painted(std::string(columns_of(safe), '-'), Tone::faint) << '\n';
    last_ = Block::heading;
  }

  void title(const Line& line) override {
    if (last_ != Block::heading) separate();
    wrap(line, 0, kIndent);
    last_ = Block::row;
  }

  void row(const Span& label, const Line& line) override {
    const std::string safe = printable(label.text);
    const size_t used = kIndent + columns_of(safe);
    const size_t column = std::max(used + 1, kRowIndent);
    out_ << std::string(kIndent, ' ') << painted(safe, label.tone) << std::string(column - used, ' ');
    wrap(line, column, kRowIndent);
    last_ = Block::row;
  }

  void table(const std::vector<std::vector<std::string>>& rows) override {
    separate();
    std::vector<size_t> widths(rows.front().size());
    for (const auto& row : rows) {
      for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], columns_of(printable(row[i])));
    }
    for (const auto& row : rows) {
      std::string line;
      for (size_t i = 0; i < row.size(); ++i) line += fmt::format("{:>{}}", printable(row[i]), kIndent + widths[i]);
      out_ << painted(line, &row == rows.data() ? Tone::faint : Tone::plain) << '\n';
    }
    last_ = Block::row;
  }

 private:
  enum class Block { none, paragraph, heading, row };
  static constexpr size_t kIndent = 2;
  static constexpr size_t kRowIndent = 13;

  struct Word {
    std::string painted{};
    size_t columns = 0;
  };

  void separate() {
    if (last_ != Block::none) out_ << '\n';
  }

  std::string painted(std::string_view text, Tone tone) const {
    return style_.colour && !text.empty() ? fmt::format(style_of(tone), "{}", text) : std::string(text);
  }

  /// A word may run across spans.
  std::vector<Word> words_of(const Line& line) const {
    std::vector<Word> words(1);
    const auto add = [&](const std::string& text, Tone tone) {
      const std::vector<std::string_view> parts = split(text, ' ');
      for (size_t i = 0; i < parts.size(); ++i) {
        if (i > 0 && words.back().columns > 0) words.emplace_back();
        words.back().painted += painted(parts[i], tone);
        words.back().columns += columns_of(parts[i]);
      }
    };
    for (const Span& span : line) {
      add(printable(span.text), span.tone);
      if (is_web_address(span.url) && span.url != span.text) add(fmt::format(" {}", printable(span.url)), Tone::faint);
    }
    if (words.back().columns == 0) words.pop_back();
    return words;
  }

  /// Writes from `column` on, and starts further lines at `indent`.
  void wrap(const Line& line, size_t column, size_t indent) {
    bool first = true;
    for (const Word& word : words_of(line)) {
      bool leads = std::exchange(first, false);
      if (!leads) {
        const bool fits = column + 1 + word.columns <= style_.width;
        out_ << (fits ? ' ' : '\n') << std::string(fits ? 0 : indent, ' ');
        column = fits ? column + 1 : indent;
        leads = !fits;
      }
      // GitHub Actions takes a line that starts with two colons for a command.
      if (leads && word.painted.starts_with("::")) out_ << '\\';
      out_ << word.painted;
      column += word.columns;
    }
    out_ << '\n';
  }

  std::ostream& out_;
  TerminalStyle style_;
  Block last_ = Block::none;
};

}  // namespace

std::unique_ptr<Page> terminal_page(std::ostream& out, TerminalStyle style) {
  return std::make_unique<TerminalPage>(out, style);
}

}  // namespace flakecast::report
