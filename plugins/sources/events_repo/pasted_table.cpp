#include "pasted_table.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <flakecast/text.hpp>

namespace flakecast::events {
namespace {

std::vector<std::string_view> lines_of(std::string_view text) {
  return split(text, text.find('\n') == std::string_view::npos ? '\r' : '\n');
}

bool is_ruled_line(std::string_view line) {
  return line.find_first_not_of("|-: \t\r") == std::string_view::npos && line.find('|') != std::string_view::npos &&
         line.find('-') != std::string_view::npos;
}

/// The text from the start of one view to the end of another.
std::string_view spanning(std::string_view first, std::string_view last) { return {first.begin(), last.end()}; }

/// Splits at bars, but not at those in a JSON string. The bars at either end of a row make no cells.
std::vector<std::string_view> split_at_bars(std::string_view row) {
  static const RE2 cell(R"re(((?:"(?:[^"\\\n]|\\.)*"|[^|])*)\|?)re", RE2::Latin1);
  row = trim(row);
  re2::StringPiece rest = row.substr(row.starts_with('|'));
  std::vector<std::string_view> cells;
  for (re2::StringPiece found; !rest.empty() && RE2::Consume(&rest, cell, &found);) {
    cells.push_back(trim({found.data(), found.size()}));
  }
  return cells;
}

/// A viewer puts a column's type and range after its name, and the page's text comes before the first.
std::string column_name(std::string_view cell) {
  static const RE2 typed(
      R"((\S+)\s+(?:(?:large_)?(?:string|list)|sequence|u?int\d|float\d|bool|timestamp|date\d|dict|null|unknown))");
  std::string name;
  return RE2::PartialMatch(cell, typed, &name) ? name : std::string(trim(lines_of(cell).back()));
}

bool opens_a_list(std::string_view line) {
  line = trim(line);
  return line.ends_with('[') || line.ends_with('{');
}

}  // namespace

std::optional<PastedHeader> find_pasted_header(std::string_view text) {
  const std::vector<std::string_view> lines = lines_of(text);
  const auto rule = std::ranges::find_if(lines, is_ruled_line);
  if (rule == lines.begin() || rule == lines.end()) return std::nullopt;
  const size_t width = split_at_bars(*rule).size();
  const std::vector<std::string_view> cells = split_at_bars(spanning(lines.front(), *(rule - 1)));
  if (cells.size() < width) return std::nullopt;
  PastedHeader header{.columns = {}, .rule = static_cast<size_t>(rule - lines.begin())};
  std::ranges::transform(std::span(cells).last(width), std::back_inserter(header.columns), column_name);
  return header;
}

void for_each_pasted_row(std::string_view text, const PastedHeader& header,
                         const std::function<void(const CsvRow&)>& visit) {
  const std::vector<std::string_view> lines = lines_of(text);
  const size_t width = header.columns.size();
  const auto starts_row = [&](std::string_view line) {
    return std::ranges::count(line, '|') > 1 && !trim(line).starts_with('"') && !trim(line).starts_with(']');
  };
  for (size_t first = header.rule + 1, last = 0; first < lines.size(); first = last + 1) {
    last = first;
    if (!starts_row(lines[first]) || is_ruled_line(lines[first])) continue;
    if (opens_a_list(lines[first])) {
      while (!trim(lines[last]).ends_with('|') && last + 1 < lines.size() && !starts_row(lines[last + 1])) ++last;
    }
    CsvRow row{first + 1, split_at_bars(spanning(lines[first], lines[last])), {}};
    if (row.cells.size() != width) {
      row.fault = fmt::format("the row has {}, and the header has {}", counted(row.cells.size(), "cell"), width);
    }
    visit(row);
  }
}

}  // namespace flakecast::events
