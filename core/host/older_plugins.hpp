// Lets a plugin that was built against an older minor version of the ABI work with this one.
#pragma once

#include <algorithm>
#include <cstring>
#include <flakecast/history.hpp>
#include <memory>
#include <vector>

namespace flakecast::host {

/// A copy of a struct from a plugin that may know fewer of its members. Those it does not know are zero.
template <class T>
T widened(const T* theirs) {
  T ours{};
  std::memcpy(&ours, theirs, std::min(theirs->size, sizeof(T)));
  return ours;
}

/// A source's batch in this version's layout. Only the arrays whose elements are too short are copied.
class WidenedBatch {
 public:
  explicit WidenedBatch(const fc_table* theirs);

  Table table() const { return Table(table_); }

 private:
  template <class T>
  void widen(fc_array& array);

  fc_table table_;
  std::vector<std::shared_ptr<void>> copies_;
};

/// The highest value of each enum that a plugin may be given.
struct KnownValues {
  Outcome outcome;
  Cause cause;
  Place place;

  bool operator==(const KnownValues&) const = default;
};

KnownValues values_known_to(uint32_t abi_minor);

/// The history with `unknown` in place of each enum value that a plugin does not know, and might use as an index.
/// Only the arrays that hold such a value are copied.
class NarrowedHistory {
 public:
  NarrowedHistory(const fc_history& ours, KnownValues known);
  NarrowedHistory(const NarrowedHistory&) = delete;
  NarrowedHistory& operator=(const NarrowedHistory&) = delete;

  const fc_history& raw() const { return history_; }

 private:
  template <class T, class Enum>
  void narrow(fc_array& array, Enum T::* member, Enum highest);

  fc_table table_;
  fc_history history_;
  std::vector<std::shared_ptr<void>> copies_;
};

}  // namespace flakecast::host
