#include "job_list.hpp"

#include <re2/re2.h>

#include <flakecast/cells.hpp>
#include <flakecast/text.hpp>

namespace flakecast::events {
namespace {

Json value_of(const std::string& literal) {
  if (is_absent(literal)) return nullptr;
  if (Json value = Json::parse(literal, nullptr, false); !value.is_discarded()) return value;
  return literal.starts_with('\'') ? literal.substr(1, literal.size() - 2) : literal;
}

/// Every member that is whole. A number is whole only if something that ends it follows.
Json salvage(std::string_view cell) {
  static const RE2 piece(
      R"re((\{)|["'](\w+)["']\s*:\s*(?:("(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')|(\w+(?:\.\d+)?)\s*[,}]))re");
  Json jobs = Json::array();
  re2::StringPiece rest = cell;
  for (std::string brace, key, quoted, bare; RE2::FindAndConsume(&rest, piece, &brace, &key, &quoted, &bare);) {
    if (!brace.empty()) {
      jobs.push_back(Json::object());
    } else if (!jobs.empty()) {
      jobs.back()[key] = value_of(quoted + bare);
    }
  }
  return jobs;
}

}  // namespace

JobList parse_job_list(std::string_view cell) {
  cell = trim(cell);
  if (is_absent(cell)) return {};
  if (Json whole = Json::parse(cell, nullptr, false); whole.is_array()) return {std::move(whole)};
  JobList list{salvage(cell), cell.ends_with("...") || cell.ends_with("…")};
  if (!cell.starts_with('[') || (!list.cut_off && (!cell.ends_with(']') || list.jobs.empty()))) {
    throw Error("\"{}\" is no list of jobs", shorten(cell, 60));
  }
  return list;
}

}  // namespace flakecast::events
