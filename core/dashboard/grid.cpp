#include "dashboard/grid.hpp"

#include <algorithm>
#include <ranges>

namespace flakecast {
namespace {

constexpr size_t kMostRows = 24;
constexpr size_t kMostColumns = 160;
/// So many of the latest commits, and of those before the onset, are shown whatever happened on them.
constexpr size_t kLatestColumns = 30;
constexpr size_t kColumnsBeforeOnset = 3;

using RowKey = std::pair<uint32_t, Name>;

struct Column {
  std::vector<const Showing*> showings;
  bool failed = false;
  bool is_onset = false;
  bool shown = false;
};

/// Sets `rows`: those with most failures, in the order of their names. Returns their positions.
std::map<RowKey, size_t> put_rows(Json& object, const History& history, std::span<const Showing> showings) {
  std::map<RowKey, std::pair<uint32_t, uint32_t>> tallies;
  for (const Showing& showing : showings) {
    auto& [failed, runs] = tallies[{showing.series, showing.variant}];
    failed += showing.failed();
    ++runs;
  }
  const auto first_of = [&](const RowKey& key) -> auto& { return history.record(history.series()[key.first].first); };
  std::vector<RowKey> keys;
  std::ranges::copy(tallies | std::views::keys, std::back_inserter(keys));
  std::ranges::stable_sort(keys, std::greater(), [&](const RowKey& key) { return tallies.at(key); });
  keys.resize(std::min(keys.size(), kMostRows));
  std::ranges::stable_sort(keys, {}, [&](const RowKey& key) { return std::pair(first_of(key).job, key.second); });

  std::map<RowKey, size_t> positions;
  Json rows = Json::array();
  for (const RowKey& key : keys) {
    positions[key] = rows.size();
    const Record& first = first_of(key);
    Json& row = rows.emplace_back(
        Json{{"job", history.job_title(first)}, {"failed", tallies.at(key).first}, {"runs", tallies.at(key).second}});
    put_text(row, "repo", history.text(first.repo));
    put_text(row, "workflow", history.text(first.workflow));
    put_text(row, "platform", history.text(history.label(first, "platform")));
    put_text(row, "variant", history.text(key.second));
  }
  object["rows"] = std::move(rows);
  object["rows_total"] = tallies.size();
  return positions;
}

void choose_columns(std::map<uint32_t, Column>& columns) {
  size_t shown = 0;
  size_t owed = columns.size() <= kMostColumns ? kMostColumns : kLatestColumns;
  for (Column& column : columns | std::views::values | std::views::reverse) {
    if (column.is_onset) owed = std::max(owed, kColumnsBeforeOnset + 1);
    column.shown = owed > 0 || (column.failed && shown < kMostColumns);
    shown += column.shown;
    if (owed) --owed;
  }
}

Json column_json(const History& history, const Column& column, const std::map<RowKey, size_t>& rows) {
  const RecordId first = column.showings.front()->record;
  const Record& record = history.record(first);
  Json object{{"trunk", history.revision_of(first).place == place::trunk}};
  put_text(object, "commit", history.text(record.commit).substr(0, 12));
  put_text(object, "branch", history.text(record.branch));
  put_time(object, "at", time_of(record));
  if (record.pr) object["pr"] = record.pr;
  if (column.is_onset) object["onset"] = true;
  Json& results = object["results"] = Json::array();
  for (const Showing* showing : column.showings) {
    Json& result = results.emplace_back(Json{{"row", rows.at({showing->series, showing->variant})},
                                             {"tries", showing->tries},
                                             {"run_id", history.text(history.record(showing->record).run_id)}});
    if (showing->cause) result["verdict"] = to_string(*showing->cause);
  }
  return object;
}

}  // namespace

void put_grid(Json& object, const History& history, std::span<const Showing> showings, RecordId onset) {
  const std::map<RowKey, size_t> rows = put_rows(object, history, showings);
  std::map<uint32_t, Column> columns;
  for (const Showing& showing : showings) {
    if (!rows.contains({showing.series, showing.variant})) continue;
    Column& column = columns[history.links(showing.record).revision];
    column.showings.push_back(&showing);
    column.failed |= showing.failed();
    column.is_onset |= showing.record == onset;
  }
  choose_columns(columns);

  Json& list = object["columns"] = Json::array();
  uint32_t commits = 0;
  uint32_t failed = 0;
  for (const Column& column : columns | std::views::values) {
    if (!column.shown) {
      ++commits;
      failed += column.failed;
      continue;
    }
    Json& entry = list.emplace_back(column_json(history, column, rows));
    if (commits) entry["left_out_before"] = {{"commits", commits}, {"failed", failed}};
    commits = failed = 0;
  }
}

}  // namespace flakecast
