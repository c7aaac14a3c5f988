#include "model/limited_table.hpp"

#include <algorithm>
#include <flakecast/encoding.hpp>
#include <flakecast/limits.hpp>
#include <flakecast/text.hpp>
#include <tuple>

#include "model/masked_names.hpp"
#include "model/secrets.hpp"

namespace flakecast::model {
namespace {

// Stores hold what was cut, so a change to these parts a long name from its history.
// Three ids and a job's name are a record's key, and PostgreSQL's index takes 2,704 bytes.
constexpr size_t kLongestId = 500;
constexpr size_t kLongestJob = 1024;
constexpr size_t kLongestName = 4096;
constexpr size_t kLongestMessage = 16 << 10;
constexpr size_t kMostLabels = 200;
constexpr std::string_view kOtherLabels = "other_labels";

size_t limit_of(Name Record::* field) {
  if (field == &Record::repo || field == &Record::run_id || field == &Record::job_id) return kLongestId;
  if (field == &Record::message || field == &Record::log_excerpt) return kLongestMessage;
  return field == &Record::job ? kLongestJob : kLongestName;
}

/// Keeps both ends, since some languages name the error before the stack trace and others after it.
std::string cut_message(std::string_view message) {
  constexpr size_t kEnd = kLongestMessage / 4;
  if (message.size() <= kLongestMessage) return std::string(message);
  std::string_view end = message.substr(message.size() - kEnd);
  if (const size_t line = end.find('\n'); line < kEnd / 2) end.remove_prefix(line + 1);
  while (!end.empty() && (end.front() & 0xc0) == 0x80) end.remove_prefix(1);
  return (shorten(message, kLongestMessage - kEnd - 1) + '\n').append(end);
}

/// Makes `array` refer to a copy of its items.
template <class T>
void take_over(fc_array& array, std::vector<T>& copy) {
  const Array<T> items(array);
  copy.assign(items.begin(), items.end());
  array = to_abi(copy);
}

}  // namespace

LimitedTable::LimitedTable(const Table& original) : raw_(original.raw()) {
  const auto is_short = [](fc_str name) { return from_abi(name).size() <= kLongestId; };
  const auto is_small = [](fc_range set) { return set.count <= kMostLabels; };
  if (std::ranges::all_of(Array<fc_str>(raw_.names), is_short) &&
      std::ranges::all_of(Array<fc_range>(raw_.label_sets), is_small))
    return;
  take_over(raw_.names, names_);
  limit_records();
  limit_tests();
  limit_labels();
  raw_.names = to_abi(names_);
}

void LimitedTable::limit_records() {
  take_over(raw_.records, records_);
  for (const auto& field : kTextFields) {
    const size_t limit = limit_of(field.member);
    for (Record& record : records_) record.*field.member = limited(record.*field.member, limit);
  }
  take_over(raw_.steps, steps_);
  for (JobStep& step : steps_) step.name = limited(step.name, kLongestName);
}

void LimitedTable::limit_tests() {
  take_over(raw_.tests, tests_);
  for (Test& test : tests_) {
    for (Name* name : {&test.name, &test.variant, &test.file}) *name = limited(*name, kLongestName);
  }
  take_over(raw_.results, results_);
  for (Result& result : results_) {
    result.message = limited(result.message, kLongestMessage);
    result.location = limited(result.location, kLongestName);
  }
}

void LimitedTable::limit_labels() {
  take_over(raw_.label_sets, label_sets_);
  for (fc_range& range : label_sets_) {
    std::vector<Label> set;
    for (const Label& label : Array<Label>(raw_.labels).slice(range))
      set.push_back({limited(label.key, kLongestName), limited(label.value, kLongestName)});
    if (set.size() > kMostLabels) drop_labels(set);
    range = {static_cast<uint32_t>(labels_.size()), static_cast<uint32_t>(set.size())};
    labels_.insert(labels_.end(), set.begin(), set.end());
  }
  raw_.labels = to_abi(labels_);
}

void LimitedTable::drop_labels(std::vector<Label>& set) {
  std::ranges::sort(set, {}, [&](const Label& label) {
    const std::string_view key = text(label.key);
    return std::tuple(key == kOtherLabels, !key.starts_with("flakecast."), key, text(label.value));
  });
  std::string others;
  for (const Label& label : std::span(set).subspan(kMostLabels - 1))
    others.append(text(label.key)).append(1, '\0').append(text(label.value)).append(1, '\0');
  const std::string value = counted(std::ssize(set) - (kMostLabels - 1), "label") + ", " + stable_hash(others);
  set.resize(kMostLabels - 1);
  set.push_back({add_text(std::string(kOtherLabels)), add_text(value)});
}

Name LimitedTable::limited(Name name, size_t limit) {
  if (text(name).size() <= limit) return name;
  const auto [cut, is_new] = cuts_.try_emplace({name, limit});
  if (is_new) {
    const std::string whole = valid_utf8(std::string(text(name)));
    cut->second = add_text(limit == kLongestMessage ? cut_message(redact(whole)) : cut_name(mask_name(whole), limit));
  }
  return cut->second;
}

Name LimitedTable::add_text(std::string text) {
  names_.push_back(to_abi(texts_.emplace_back(std::move(text))));
  return names_.size() - 1;
}

}  // namespace flakecast::model
