#include <fmt/core.h>

#include <algorithm>
#include <flakecast/error.hpp>
#include <flakecast/table.hpp>

namespace flakecast {
namespace {

/// A part of the results that holds the place of the test's first try. Where most tests fail, that place is close to
/// where the test's number suggests, and a search of the whole would miss the processor's cache at each step.
Array<Result> results_near(Array<Result> all, TestId test) {
  constexpr uint32_t kReach = 4;
  if (all.size() < 16 * kReach || test < all.front().test || test > all.back().test) return all;
  const auto guess =
      static_cast<uint32_t>(uint64_t{test - all.front().test} * all.size() / (all.back().test - all.front().test + 1));
  const uint32_t first = guess - std::min(guess, kReach);
  const uint32_t last = std::min<uint32_t>(guess + kReach, all.size() - 1);
  const bool holds = (first == 0 || all[first].test < test) && all[last].test >= test;
  return holds ? all.slice({first, last + 1 - first}) : all;
}

}  // namespace

void detail::refuse_stride(size_t stride, size_t needed) {
  throw Error("an array has elements of {} bytes, where {} are needed", stride, needed);
}

Name Table::find_name(std::string_view text) const {
  const Array<fc_str> names(raw_.names);
  const auto found = std::ranges::lower_bound(names, text, {}, from_abi);
  return found != names.end() && from_abi(*found) == text ? found - names.begin() : 0;
}

Name Table::label(const Record& record, std::string_view key) const {
  for (const uint32_t set : {record.labels, record.context}) {
    for (const Label& label : labels(set)) {
      if (text(label.key) == key) return label.value;
    }
  }
  return 0;
}

Array<Result> Table::tries(const Record& record, TestId test) const {
  const Array<Result> all = results(record);
  const Array<Result> near = results_near(all, test);
  const auto first = std::ranges::lower_bound(near, test, {}, &Result::test);
  const auto end = std::find_if(first, all.end(), [&](const Result& result) { return result.test != test; });
  return all.slice({static_cast<uint32_t>(first - all.begin()), static_cast<uint32_t>(end - first)});
}

Outcome Table::outcome_of(const Record& record, TestId test) const {
  if (const Array<Result> all = tries(record, test); !all.empty()) return all.back().outcome;
  return std::ranges::binary_search(roster(record), test) ? outcome::pass : outcome::unknown;
}

std::string Table::test_title(TestId test) const {
  const Test& named = tests()[test];
  return named.variant ? fmt::format("{} ({})", text(named.name), text(named.variant)) : std::string(text(named.name));
}

std::string Table::job_title(const Record& record) const {
  if (!record.job && !record.workflow && record.component) return std::string(text(record.component));
  const std::string_view name = record.job        ? text(record.job)
                                : record.workflow ? text(record.workflow)
                                : record.roster   ? "the tests"
                                                  : "the workflow";
  return record.component ? fmt::format("{} of {}", name, text(record.component)) : std::string(name);
}

}  // namespace flakecast
