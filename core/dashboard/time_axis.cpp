#include "dashboard/time_axis.hpp"

#include <algorithm>

#include "report/json_parts.hpp"

namespace flakecast::dashboard {
namespace {

constexpr int64_t kMostDays = 90;

Time end_of_axis(const History& history) { return std::max(history.now(), first_time(history)); }

/// 0 if no record has a time.
Time start_of_last_days(const History& history) {
  const Time first = first_time(history);
  return first ? std::max(first, (end_of_axis(history) / kDay - kMostDays + 1) * kDay) : 0;
}

}  // namespace

Time first_time(const History& history) {
  const Array<Record> records = history.records();
  const auto first = std::ranges::find_if(records, [](const Record& record) { return time_of(record) != 0; });
  return first == records.end() ? 0 : time_of(*first);
}

TimeAxis::TimeAxis(const History& history, size_t most)
    : TimeAxis(start_of_last_days(history), end_of_axis(history), most, kHour) {}

TimeAxis TimeAxis::daily(const History& history) { return reaching(history, 0); }

TimeAxis TimeAxis::reaching(const History& history, Time earliest) {
  const Time start = start_of_last_days(history);
  return {earliest ? std::min(earliest, start) : start, end_of_axis(history), kMostDays, kDay};
}

TimeAxis TimeAxis::around(const History& history, Time first, Time last) {
  constexpr size_t kMostSteps = 120;
  const int64_t margin = std::max<int64_t>(kDay, (last - first) / 10);
  return {first ? std::max(first - margin, first_time(history)) : 0, std::min(last + margin, end_of_axis(history)),
          kMostSteps, kHour};
}

TimeAxis::TimeAxis(Time first, Time last, size_t most, int64_t least_step) : step_(least_step) {
  if (!first || last < first) return;
  for (const int64_t hours : {1, 2, 3, 6, 12, 24, 48, 72, 168, 336, 672, 2184}) {
    step_ = std::max(least_step, hours * kHour);
    start_ = first / step_ * step_;
    size_ = (last - start_) / step_ + 1;
    if (size_ <= most) break;
  }
}

std::optional<size_t> TimeAxis::step_of(Time time) const {
  if (time < start_ || std::cmp_greater_equal((time - start_) / step_, size_)) return std::nullopt;
  return (time - start_) / step_;
}

std::vector<uint32_t> TimeAxis::count(const History& history, std::span<const RecordId> records) const {
  std::vector<uint32_t> counts(size_);
  for (const RecordId id : records) {
    if (const auto step = step_of(time_of(history.record(id)))) ++counts[*step];
  }
  return counts;
}

report::Json TimeAxis::json() const {
  report::Json object{{"step_s", step_}, {"steps", size_}};
  report::put_time(object, "start", start_);
  return object;
}

}  // namespace flakecast::dashboard
