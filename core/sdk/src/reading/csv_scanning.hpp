// The quick ways through the common kinds of row. What they cannot take goes to the reader's careful path.
#pragma once

#include <bit>
#include <cstring>
#include <flakecast/text.hpp>

namespace flakecast::csv {

inline constexpr size_t kNowhere = std::string_view::npos;

/// As `trim`, but quick for the many cells that need none.
inline std::string_view trim_cell(std::string_view cell) {
  return cell.empty() || (cell.front() > ' ' && cell.back() > ' ') ? cell : trim(cell);
}

inline size_t find_line_end(std::string_view text) {
  // In steps, since a file may have only one of the two.
  constexpr size_t kStep = 256;
  for (size_t start = 0; start < text.size(); start += kStep) {
    const std::string_view step = text.substr(start, kStep);
    const size_t feed = step.find('\n');
    if (const size_t end = std::min(feed, step.substr(0, feed).find('\r')); end != kNowhere) return start + end;
  }
  return text.size();
}

inline size_t count_line_breaks(std::string_view text, bool has_returns) {
  size_t count = 0;
  for (size_t at = 0; (at = text.find('\n', at)) != kNowhere; ++at) ++count;
  for (size_t at = 0; has_returns && (at = text.find('\r', at)) != kNowhere;)
    count += !text.substr(++at).starts_with('\n');
  return count;
}

/// Splits a line that has no quotes, eight bytes at a time. So many bytes past its end must be readable.
inline void split_plain(std::string_view line, char separator, std::vector<std::string_view>& cells) {
  static_assert(std::endian::native == std::endian::little);
  constexpr uint64_t kOnes = 0x0101010101010101;
  constexpr uint64_t kLowBits = 0x7f * kOnes;
  size_t start = 0;
  for (size_t at = 0; at < line.size(); at += sizeof(uint64_t)) {
    uint64_t word = 0;
    std::memcpy(&word, line.data() + at, sizeof word);
    word ^= kOnes * static_cast<unsigned char>(separator);
    for (uint64_t hits = ~(((word & kLowBits) + kLowBits) | word | kLowBits); hits; hits &= hits - 1) {
      const size_t cut = at + std::countr_zero(hits) / 8;
      if (cut >= line.size()) break;
      cells.push_back(trim_cell({line.data() + start, cut - start}));
      start = cut + 1;
    }
  }
  cells.push_back(trim_cell(line.substr(start)));
}

/// Splits a line whose quotes each wrap a whole cell, and are not doubled. False for any other.
inline bool split_simple(std::string_view line, char separator, std::vector<std::string_view>& cells) {
  for (size_t open = 0; (open = line.find('"')) != kNowhere;) {
    const size_t close = line.find('"', open + 1);
    if (close == kNowhere || (open > 0 && line[open - 1] != separator)) return false;
    if (open > 0) split_plain(line.substr(0, open - 1), separator, cells);
    cells.push_back(trim_cell(line.substr(open + 1, close - open - 1)));
    if (close + 1 == line.size()) return true;
    if (line[close + 1] != separator) return false;
    line.remove_prefix(close + 2);
  }
  split_plain(line, separator, cells);
  return true;
}

/// The length of the whole rows that the text starts with, up to the first with a quote that does not wrap a cell.
inline size_t length_of_regular_rows(std::string_view text, char separator, bool has_returns) {
  if (text.ends_with('\r')) text.remove_suffix(1);  // it may be half of a line break
  const auto is_border = [&](char c) { return c == separator || c == '\n' || c == '\r'; };
  size_t length = 0;
  for (size_t at = 0;;) {
    const size_t open = std::min(text.find('"', at), text.size());
    for (const char line_end : std::string_view("\n\r", has_returns ? 2 : 1)) {
      if (const auto* last = static_cast<const char*>(memrchr(text.data() + at, line_end, open - at)))
        length = std::max<size_t>(length, last + 1 - text.data());
    }
    if (open == text.size() || (open > 0 && !is_border(text[open - 1]))) return length;
    size_t close = text.find('"', open + 1);
    while (close != kNowhere && text.substr(close + 1).starts_with('"')) close = text.find('"', close + 2);
    if (close == kNowhere || close + 1 == text.size() || !is_border(text[close + 1])) return length;
    at = close + 1;
  }
}

}  // namespace flakecast::csv
