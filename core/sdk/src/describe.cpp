#include <fmt/core.h>

#include <algorithm>
#include <flakecast/describe.hpp>
#include <flakecast/text.hpp>
#include <flakecast/time.hpp>
#include <map>
#include <set>

namespace flakecast {
namespace {

template <class Value>
std::set<uint32_t> distinct(std::span<const RecordId> records, Value value) {
  std::set<uint32_t> values;
  for (const RecordId id : records) values.insert(value(id));
  return values;
}

std::vector<std::string> texts_of(const Table& table, const std::set<Name>& names, size_t longest = SIZE_MAX) {
  std::vector<std::string> texts;
  for (const Name name : names) {
    if (name) texts.push_back(shorten(table.text(name), longest));
  }
  return texts;
}

std::map<Name, std::set<Name>> circumstances(const Table& table, std::span<const RecordId> records) {
  std::map<Name, std::set<Name>> values;
  for (const RecordId id : records) {
    for (const uint32_t set : {table.record(id).labels, table.record(id).context}) {
      for (const Label& label : table.labels(set)) {
        // A report's own entries differ from run to run, and would all look like changes.
        const std::string_view key = table.text(label.key);
        if (key != "seed" && key != "host" && !key.starts_with("property.")) values[label.key].insert(label.value);
      }
    }
  }
  return values;
}

}  // namespace

std::vector<std::string> values_of(const Table& table, std::span<const RecordId> records, Name Record::* field) {
  return texts_of(table, distinct(records, [&](RecordId id) { return table.record(id).*field; }));
}

std::vector<std::string> platforms_of(const Table& table, std::span<const RecordId> records) {
  return texts_of(table, distinct(records, [&](RecordId id) { return table.label(table.record(id), "platform"); }));
}

size_t count_runs(const History& history, std::span<const RecordId> records) {
  return distinct(records, [&](RecordId id) { return history.links(id).run; }).size();
}

size_t count_changes(const History& history, std::span<const RecordId> records) {
  return distinct(records, [&](RecordId id) { return history.revision_of(id).change; }).size();
}

double mean_confidence(const History& history, std::span<const RecordId> reds) {
  double sum = 0;
  for (const RecordId id : reds) sum += history.verdict_of(id)->confidence;
  return sum / reds.size();
}

std::string describe_run(const Table& table, RecordId id) {
  const Record& record = table.record(id);
  std::string text = record.commit ? fmt::format("commit {:.7}", table.text(record.commit))
                                   : fmt::format("run {}", table.text(record.run_id));
  if (record.component) text += fmt::format(" of {}", table.text(record.component));
  return time_of(record) ? fmt::format("{} ({})", text, format_minute(time_of(record))) : text;
}

std::string describe_signatures(std::span<const FailureText> texts) {
  std::map<std::string_view, std::pair<size_t, std::string_view>> seen;
  for (const FailureText& text : texts) {
    if (text.signature.size == 0) continue;
    auto& [count, example] = seen[from_abi(text.signature)];
    ++count;
    example = from_abi(text.line);
  }
  if (seen.empty()) return {};
  const auto [count, example] =
      std::ranges::max_element(seen, {}, [](const auto& entry) { return entry.second.first; })->second;
  return fmt::format("Message{}: {}", count == texts.size() ? "" : fmt::format(" ({} of {})", count, texts.size()),
                     shorten(example, 200));
}

std::string describe_signatures(const History& history, std::span<const RecordId> reds) {
  std::vector<FailureText> texts;
  for (const RecordId id : reds) texts.push_back(history.verdict_of(id)->text);
  return describe_signatures(texts);
}

std::vector<std::string> describe_differences(const Table& table, std::span<const RecordId> good,
                                              std::span<const RecordId> bad) {
  constexpr size_t kLongestValue = 16;
  std::vector<std::string> sentences;
  const auto before = circumstances(table, good);
  for (const auto& [key, values] : circumstances(table, bad)) {
    const auto earlier = before.find(key);

    const std::string now = listed(texts_of(table, values, kLongestValue), 3);
    if (earlier != before.end() &&
        std::ranges::none_of(values, [&](Name value) { return earlier->second.contains(value); })) {
      sentences.push_back(fmt::format("At the onset {} changed from {} to {}.", table.text(key),
                                      listed(texts_of(table, earlier->second, kLongestValue), 3), now));
    } else if (values.size() > 1 && table.text(key) != "platform") {
      sentences.push_back(fmt::format("The failures span {} values of {} ({}), so that is not the suspect.",
                                      values.size(), table.text(key), now));
    }
  }
  return sentences;
}

std::string describe_places(const Table& table, std::string_view preposition, std::span<const Name> places) {
  std::map<Name, size_t> counts;
  for (const Name place : places) counts[place] += place != 0;
  const auto commonest = std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; });
  if (commonest == counts.end() || commonest->second == 0) return {};
  return fmt::format(
      "It fails {} {}{}.", preposition, shorten(table.text(commonest->first), 200),
      commonest->second == places.size() ? "" : fmt::format(" ({} of {})", commonest->second, places.size()));
}

std::string strip_around(const Table& table, std::span<const RecordId> timeline, size_t first, size_t last) {
  constexpr size_t kMargin = 6;
  const size_t end = std::min(timeline.size(), last + 1 + kMargin);
  std::string strip;
  for (size_t at = std::max(first - std::min(first, kMargin), end - std::min(end, kStripLength)); at < end; ++at) {
    strip += letter_of(table.record(timeline[at]).outcome);
  }
  return strip;
}

}  // namespace flakecast
