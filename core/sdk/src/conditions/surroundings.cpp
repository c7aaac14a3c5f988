// Where and when it ran: the runner, the pool, each entry of the context, and the hour.
#include <fmt/core.h>

#include <algorithm>
#include <flakecast/text.hpp>
#include <flakecast/time.hpp>
#include <set>

#include "sample.hpp"

namespace flakecast::conditions {
namespace {

/// An hour counts only if it shows on this many days, since flakes come in bursts.
constexpr size_t kLeastDays = 4;
constexpr std::array kWindowHours{1, 2, 4, 8};
constexpr int kHoursADay = 24;

/// A field of the record, or else a key of its context.
struct Attribute {
  Name Record::* field;
  Name key;

  Name of(const History& history, const Trial& trial) const {
    const Record& record = history.record(trial.record);
    if (field) return record.*field;
    const Array<Label> context = history.labels(record.context);
    const auto found = std::ranges::find(context, key, &Label::key);
    return found == context.end() ? 0 : found->value;
  }
};

Holds has_any_of(const History& history, Attribute attribute, std::set<Name> values) {
  return [history, attribute, values = std::move(values)](const Trial& trial) -> std::optional<bool> {
    const Name value = attribute.of(history, trial);
    return value ? std::optional(values.contains(value)) : std::nullopt;
  };
}

Condition value_condition(const History& history, Attribute attribute, const std::set<Name>& values) {
  std::vector<std::string> texts;
  texts.reserve(values.size());
  for (const Name value : values) texts.emplace_back(history.text(value));
  const std::string_view word = !attribute.field                     ? history.text(attribute.key)
                                : attribute.field == &Record::runner ? "runner"
                                                                     : "pool";
  const std::string which = fmt::format("{} {}", word, listed(texts, 3));
  const Holds holds = has_any_of(history, attribute, values);
  if (attribute.field || word == "host") {
    return {std::string(word), texts, "on " + which,
            fmt::format("Find what sets {} apart from the others, and run it there to see it fail.", which), holds};
  }
  if (word == "seed")
    return {"seed", texts, "with " + which, fmt::format("Run it with seed {} to see it fail.", texts.front()), holds};
  return {"context", texts, "with " + which, fmt::format("Run it with {} {} to see it fail.", word, texts.front()),
          holds};
}

std::vector<Attribute> attributes_of_flakes(const Sample& sample) {
  std::set<Name> keys;
  for (const Trial& flake : sample.flakes()) {
    for (const Label& label : sample.history().labels(sample.history().record(flake.record).context))
      keys.insert(label.key);
  }
  std::vector<Attribute> attributes{{&Record::runner, 0}, {&Record::pool, 0}};
  for (const Name key : keys) attributes.push_back({nullptr, key});
  return attributes;
}

Time start_of(const History& history, const Trial& trial) {
  const Record& record = history.record(trial.record);
  return record.started_at ? record.started_at : time_of(record);
}

struct Hours {
  int first;
  int count;

  bool has(Time time) const { return (time % kDay / kHour - first + kHoursADay) % kHoursADay < count; }
};

/// The flakes in the window if they are most of all, and on enough days; else 0.
size_t flakes_within(const Sample& sample, Hours hours) {
  std::map<Time, size_t> by_day;
  size_t flakes = 0;
  for (const Trial& flake : sample.flakes()) {
    const Time time = start_of(sample.history(), flake);
    if (!time || !hours.has(time)) continue;
    ++by_day[(time - hours.first * kHour) / kDay];
    ++flakes;
  }
  const auto is_burst = [&](const auto& day) { return 3 * day.second > flakes; };
  return 2 * flakes >= sample.flakes().size() && by_day.size() >= kLeastDays && std::ranges::none_of(by_day, is_burst)
             ? flakes
             : 0;
}

}  // namespace

Candidates by_machine_or_context(const Sample& sample) {
  const History& history = sample.history();
  Candidates candidates;
  std::vector<std::pair<Attribute, std::vector<Name>>> frequent;
  for (const Attribute attribute : attributes_of_flakes(sample)) {
    std::map<Name, stats::Counts> counts;
    for (const Trial& trial : sample.trials()) {
      stats::Counts& own = counts[attribute.of(history, trial)];
      own = {own.failures + trial.failed, own.runs + 1};
    }
    counts.erase(0);
    if (counts.size() < 2) continue;
    std::vector<Name>& values = frequent.emplace_back(attribute, std::vector<Name>()).second;
    for (const auto& [value, own] : counts) {
      // A value that is seen less often cannot stand out, and so was not tried.
      candidates.tried += own.runs + 1 >= kLeastFlakes;
      if (own.failures + 1 >= kLeastFlakes) values.push_back(value);
    }
  }
  for (const auto& [attribute, values] : frequent) {
    std::set<Name> guilty;
    for (const Name value : values) {
      const double p = stats::compare_rates(sample.compare(has_any_of(history, attribute, {value})));
      if (p * candidates.tried < kFalseCauseRate) guilty.insert(value);
    }
    if (!guilty.empty()) candidates.conditions.push_back(value_condition(history, attribute, guilty));
  }
  return candidates;
}

Candidates by_hour(const Sample& sample) {
  const History& history = sample.history();
  if (sample.trials().empty() ||
      start_of(history, sample.trials().back()) - start_of(history, sample.trials().front()) < 2 * kDay)
    return {};
  Candidates candidates{.tried = kHoursADay * kWindowHours.size()};
  for (const int count : kWindowHours) {
    Hours best{0, count};
    size_t most = 0;
    for (int first = 0; first < kHoursADay; ++first) {
      const size_t flakes = flakes_within(sample, {first, count});
      if (flakes > most) best.first = first;
      most = std::max(most, flakes);
    }
    if (most == 0) continue;
    const std::string hours = fmt::format("{:02}:00 and {:02}:00 UTC", best.first, (best.first + count) % kHoursADay);
    candidates.conditions.push_back(
        {"hour",
         {hours},
         "that started between " + hours,
         "Look for a use of the clock or the date, and for other work that is scheduled at that time.",
         [history, best](const Trial& trial) -> std::optional<bool> {
           const Time time = start_of(history, trial);
           return time ? std::optional(best.has(time)) : std::nullopt;
         }});
  }
  return candidates;
}

}  // namespace flakecast::conditions
