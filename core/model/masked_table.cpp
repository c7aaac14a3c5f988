#include "model/masked_table.hpp"

#include <algorithm>
#include <flakecast/masking.hpp>

#include "model/masked_names.hpp"
#include "model/secrets.hpp"

namespace flakecast::model {
namespace {

constexpr std::array kProseFields{&Record::step, &Record::message, &Record::url, &Record::log_excerpt,
                                  &Record::log_url};

enum TextUse : uint8_t { kAsName = 1, kAsProse = 2 };

std::vector<uint8_t> uses_of_texts(const Table& table) {
  std::vector<uint8_t> uses(table.raw().names.count);
  std::vector<uint8_t> set_uses(table.raw().label_sets.count);
  std::array<TextUse, kTextFields.size()> field_uses{};
  std::ranges::transform(kTextFields, field_uses.begin(), [](const Field<Name>& field) {
    return std::ranges::count(kProseFields, field.member) ? kAsProse : kAsName;
  });
  for (const Record& record : table.records()) {
    for (size_t at = 0; at < kTextFields.size(); ++at) uses[record.*kTextFields[at].member] |= field_uses[at];
    set_uses[record.labels] |= kAsName;
    set_uses[record.context] |= kAsProse;
  }
  for (uint32_t set = 0; set < set_uses.size(); ++set) {
    for (const Label& label : table.labels(set)) {
      uses[label.key] |= kAsName;
      uses[label.value] |= set_uses[set];
    }
  }
  for (const Test& test : table.tests()) {
    for (const Name name : {test.name, test.variant, test.file}) uses[name] |= kAsName;
  }
  for (const Result& result : Array<Result>(table.raw().results)) {
    uses[result.message] |= kAsProse;
    uses[result.location] |= kAsProse;
  }
  for (const JobStep& step : Array<JobStep>(table.raw().steps)) uses[step.name] |= kAsProse;
  return uses;
}

template <class T>
std::vector<T> copy_of_array(const fc_array& array) {
  const Array<T> items(array);
  return {items.begin(), items.end()};
}

}  // namespace

MaskedTable::MaskedTable(const Table& original)
    : original_(original),
      raw_(original.raw()),
      names_(copy_of_array<fc_str>(raw_.names)),
      labels_(copy_of_array<Label>(raw_.labels)),
      label_sets_(copy_of_array<fc_range>(raw_.label_sets)) {
  mask_texts();
  if (!redacted_.empty()) {
    records_ = copy_of_array<Record>(raw_.records);
    results_ = copy_of_array<Result>(raw_.results);
    for (Record& record : records_) {
      for (const auto field : kProseFields) record.*field = as_prose(record.*field);
    }
    for (Result& result : results_) {
      result.message = as_prose(result.message);
      result.location = as_prose(result.location);
    }
    steps_ = copy_of_array<JobStep>(raw_.steps);
    for (JobStep& step : steps_) step.name = as_prose(step.name);
    raw_.steps = to_abi(steps_);
    raw_.results = to_abi(results_);
  }
  mask_labels();
  if (!records_.empty()) raw_.records = to_abi(records_);
  raw_.names = to_abi(names_);
  raw_.labels = to_abi(labels_);
  raw_.label_sets = to_abi(label_sets_);
}

void MaskedTable::mask_texts() {
  const std::vector<uint8_t> uses = uses_of_texts(original_);
  for (Name name = 1; name < uses.size(); ++name) {
    const std::string_view text = original_.text(name);
    if (!(uses[name] & kAsProse) && !may_hold_token(text)) continue;
    std::string masked = uses[name] == kAsProse ? redact(text) : mask_name(text);
    if (uses[name] == (kAsName | kAsProse)) {
      if (std::string prose = redact(text); prose != masked) redacted_[name] = add_text(std::move(prose));
    }
    if (masked != text) names_[name] = to_abi(texts_.emplace_back(std::move(masked)));
  }
}

void MaskedTable::mask_labels() {
  for (const auto field : {&Record::labels, &Record::context}) {
    std::vector<uint32_t> masked(original_.raw().label_sets.count, kNone);
    for (RecordId id = 0; id < original_.records().size(); ++id) {
      const uint32_t set = original_.record(id).*field;
      if (masked[set] == kNone) masked[set] = masked_set(set, field == &Record::context);
      if (masked[set] == set) continue;
      if (records_.empty()) records_ = copy_of_array<Record>(raw_.records);
      records_[id].*field = masked[set];
    }
  }
}

uint32_t MaskedTable::masked_set(uint32_t set, bool is_context) {
  const auto first = static_cast<uint32_t>(labels_.size());
  bool changed = false;
  for (const Label& label : original_.labels(set)) {
    const std::string_view value = original_.text(label.value);
    Name masked = is_context ? as_prose(label.value) : label.value;
    if (is_secret_entry(original_.text(label.key), value)) masked = add_text(is_context ? "***" : tagged_mask(value));
    changed |= masked != label.value;
    labels_.push_back({label.key, masked});
  }
  if (!changed) {
    labels_.resize(first);
    return set;
  }
  label_sets_.push_back({first, static_cast<uint32_t>(labels_.size()) - first});
  return label_sets_.size() - 1;
}

Name MaskedTable::add_text(std::string text) {
  names_.push_back(to_abi(texts_.emplace_back(std::move(text))));
  return names_.size() - 1;
}

Name MaskedTable::as_prose(Name name) const {
  const auto found = redacted_.find(name);
  return found == redacted_.end() ? name : found->second;
}

bool MaskedTable::has_changed(RecordId id) const {
  const Table masked = table();
  const Record& before = original_.record(id);
  const Record& after = masked.record(id);
  const auto same = [&](Name a, Name b) { return original_.text(a) == masked.text(b); };
  const auto same_label = [&](const Label& a, const Label& b) { return same(a.key, b.key) && same(a.value, b.value); };
  return !std::ranges::all_of(kTextFields, [&](const auto& f) { return same(before.*f.member, after.*f.member); }) ||
         !std::ranges::equal(original_.labels(before.labels), masked.labels(after.labels), same_label) ||
         !std::ranges::equal(original_.labels(before.context), masked.labels(after.context), same_label) ||
         !std::ranges::equal(original_.results(before), masked.results(after), same, &Result::message,
                             &Result::message);
}

}  // namespace flakecast::model
