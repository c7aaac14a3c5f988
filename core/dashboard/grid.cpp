#include "dashboard/grid.hpp"

#include <algorithm>
#include <ranges>

namespace flakecast::dashboard {
namespace {

constexpr size_t kMostRows = 24;
constexpr size_t kMostColumns = 160;
/// So many of the latest commits, and of those before the onset, are shown whatever happened on them.
constexpr size_t kLatestColumns = 30;
constexpr size_t kColumnsBeforeOnset = 3;

using RowKey = std::pair<uint32_t, Name>;

struct Column {
  std::vector<const GridResult*> results;
  bool failed = false;
  bool is_onset = false;
  bool is_before_range = false;
  bool ends_range = false;
  bool shown = false;
};

/// Sets `rows`: those with most failures, in the order of their names. Returns their positions.
std::map<RowKey, size_t> put_rows(report::Json& object, const History& history, std::span<const GridResult> results) {
  std::map<RowKey, std::pair<uint32_t, uint32_t>> tallies;
  for (const GridResult& result : results) {
    auto& [failed, runs] = tallies[{result.job, result.variant}];
    failed += result.trial.failed;
    ++runs;
  }
  const auto first_of = [&](const RowKey& key) -> auto& { return history.record(history.jobs()[key.first].first); };
  std::vector<RowKey> keys;
  std::ranges::copy(tallies | std::views::keys, std::back_inserter(keys));
  std::ranges::stable_sort(keys, std::greater(), [&](const RowKey& key) { return tallies.at(key); });
  keys.resize(std::min(keys.size(), kMostRows));
  std::ranges::stable_sort(keys, {}, [&](const RowKey& key) { return std::pair(first_of(key).job, key.second); });

  std::map<RowKey, size_t> positions;
  report::Json rows = report::Json::array();
  for (const RowKey& key : keys) {
    positions[key] = rows.size();
    const Record& first = first_of(key);
    report::Json& row = rows.emplace_back(report::Json{{"job", job_title(history, history.jobs()[key.first])},
                                                       {"failed", tallies.at(key).first},
                                                       {"runs", tallies.at(key).second}});
    report::put_text(row, "repo", history.text(first.repo));
    report::put_text(row, "workflow", history.text(first.workflow));
    report::put_text(row, "platform", history.text(history.label(first, "platform")));
    report::put_text(row, "variant", history.text(key.second));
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
    column.shown = owed > 0 || column.is_before_range || column.ends_range || (column.failed && shown < kMostColumns);
    shown += column.shown;
    if (owed) --owed;
  }
}

report::Json column_json(const History& history, const Column& column, const std::map<RowKey, size_t>& rows) {
  const RecordId first = column.results.front()->trial.record;
  const Record& record = history.record(first);
  report::Json object{{"trunk", history.revision_of(first).place == place::trunk}};
  report::put_text(object, "commit", history.text(record.commit).substr(0, 12));
  report::put_text(object, "branch", history.text(record.branch));
  report::put_time(object, "at", time_of(record));
  if (record.pr) object["pr"] = record.pr;
  if (column.is_onset) object["onset"] = true;
  if (column.is_before_range) object["onset_after"] = true;
  if (column.ends_range) object["onset_by"] = true;
  report::Json& results = object["results"] = report::Json::array();
  for (const GridResult* result : column.results) {
    report::Json& entry =
        results.emplace_back(report::Json{{"row", rows.at({result->job, result->variant})},
                                          {"tries", result->tries},
                                          {"run_id", history.text(history.record(result->trial.record).run_id)}});
    if (result->trial.failed) entry["verdict"] = to_string(result->trial.cause);
    if (result->trial.inferred) entry["inferred"] = true;
  }
  return object;
}

}  // namespace

void put_grid(report::Json& object, const History& history, std::span<const GridResult> results, RecordId first_failure,
              const Onset& onset) {
  const std::map<RowKey, size_t> rows = put_rows(object, history, results);
  std::map<uint32_t, Column> columns;
  for (const GridResult& result : results) {
    if (!rows.contains({result.job, result.variant})) continue;
    Column& column = columns[history.links(result.trial.record).revision];
    column.results.push_back(&result);
    column.failed |= result.trial.failed;
    column.is_onset |= result.trial.record == first_failure;
    column.is_before_range |= result.trial.record == onset.after;
    column.ends_range |= result.trial.record == onset.by;
  }
  choose_columns(columns);

  report::Json& list = object["columns"] = report::Json::array();
  uint32_t commits = 0;
  uint32_t failed = 0;
  for (const Column& column : columns | std::views::values) {
    if (!column.shown) {
      ++commits;
      failed += column.failed;
      continue;
    }
    report::Json& entry = list.emplace_back(column_json(history, column, rows));
    if (commits) entry["left_out_before"] = {{"commits", commits}, {"failed", failed}};
    commits = failed = 0;
  }
}

}  // namespace flakecast::dashboard
