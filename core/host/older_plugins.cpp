#include "host/older_plugins.hpp"

#include <array>

namespace flakecast::host {

WidenedBatch::WidenedBatch(const fc_table* theirs) : table_(widened(theirs)) {
  widen<Label>(table_.labels);
  widen<Test>(table_.tests);
  widen<Result>(table_.results);
  widen<Record>(table_.records);
  widen<JobStep>(table_.steps);
}

template <class T>
void WidenedBatch::widen(fc_array& array) {
  if (array.stride == 0 || array.stride >= sizeof(T)) return;
  const auto copy = std::make_shared<std::vector<T>>(array.count);
  for (size_t at = 0; at < array.count; ++at)
    std::memcpy(static_cast<void*>(&(*copy)[at]), static_cast<const std::byte*>(array.data) + at * array.stride,
                array.stride);
  array = to_abi(*copy);
  copies_.push_back(copy);
}

KnownValues values_known_to(uint32_t abi_minor) {
  static constexpr auto kByMinor = std::to_array<KnownValues>({
      {FC_RUNNING, FC_CAUSE_CANCELLED, FC_PLACE_QUEUE},  // 1.0
      {FC_RUNNING, FC_CAUSE_CANCELLED, FC_PLACE_QUEUE},  // 1.1
      {FC_RUNNING, FC_CAUSE_CANCELLED, FC_PLACE_QUEUE},  // 1.2
  });
  static_assert(kByMinor.size() == FC_ABI_MINOR + 1, "each minor version needs a row");
  return kByMinor.at(abi_minor);
}

NarrowedHistory::NarrowedHistory(const fc_history& ours, KnownValues known) : table_(*ours.table), history_(ours) {
  history_.table = &table_;
  if (known == values_known_to(FC_ABI_MINOR)) return;
  narrow(table_.records, &Record::outcome, known.outcome);
  narrow(table_.records, &Record::run_outcome, known.outcome);
  narrow(table_.results, &Result::outcome, known.outcome);
  narrow(history_.revisions, &Revision::place, known.place);
  narrow(history_.verdicts, &Verdict::cause, known.cause);
  narrow(history_.test_verdicts, &TestVerdict::cause, known.cause);
}

template <class T, class Enum>
void NarrowedHistory::narrow(fc_array& array, Enum T::* member, Enum highest) {
  const Array<T> items(array);
  if (std::ranges::none_of(items, [&](const T& item) { return item.*member > highest; })) return;
  const auto copy = std::make_shared<std::vector<T>>(items.begin(), items.end());
  for (T& item : *copy) {
    if (item.*member > highest) item.*member = Enum{};
  }
  array = to_abi(*copy);
  copies_.push_back(copy);
}

}  // namespace flakecast::host
