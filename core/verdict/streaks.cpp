#include "verdict/streaks.hpp"

#include <algorithm>

namespace flakecast {
namespace {

constexpr size_t kRunsEachSide = 12;

struct Mark {
  RecordId record;
  bool failed;
};

/// For a run in which the test, or the job itself, is not among the failures: whether it ran at all.
bool did_not_fail(const Inquiry& inquiry, RecordId id, TestId test) {
  const Record& record = inquiry.history().record(id);
  const Case* red = inquiry.casebook.case_of(id);
  if (red && red->lists_only_failures) return true;
  return test == kNone || !record.roster ? !red : inquiry.history().outcome_of(record, test) == outcome::pass;
}

/// The runs around the red that say something of the symptom. Those that a machine failed do not.
std::vector<Mark> marks_around(const Inquiry& inquiry, TestId test, std::span<const Subject::Failure> failures) {
  const uint32_t series = inquiry.links().series;
  const auto runs = inquiry.revision().place == place::trunk ? inquiry.casebook.decided_on_trunk(series)
                                                             : inquiry.casebook.decided(series);
  const size_t own = std::ranges::lower_bound(runs, inquiry.red.record) - runs.begin();
  std::vector<Mark> marks;
  for (const RecordId id :
       runs.first(std::min(runs.size(), own + kRunsEachSide + 1)).subspan(own - std::min(own, kRunsEachSide))) {
    if (!inquiry.horizon.shows(id)) break;
    const auto found = std::ranges::lower_bound(failures, id, {}, &Subject::Failure::record);
    const bool failed = found != failures.end() && found->record == id && found->symptom;
    const bool tells = failed ? id == inquiry.red.record || machine_weight(found->symptom->weights) <= 0.5
                              : did_not_fail(inquiry, id, test);
    if (tells) marks.push_back({id, failed});
  }
  return marks;
}

}  // namespace

Streaks find_streaks(const Inquiry& inquiry, TestId test, std::span<const Subject::Failure> failures) {
  const Place where = inquiry.revision().place;
  if (failures.size() < 2 || where == place::change || where == place::queue) return {};
  const std::vector<Mark> marks = marks_around(inquiry, test, failures);
  const auto own = std::ranges::find(marks, inquiry.red.record, &Mark::record);
  if (own == marks.end()) return {};
  auto first = own;
  while (first != marks.begin() && (first - 1)->failed) --first;
  const auto end = std::ranges::find(own, marks.end(), false, &Mark::failed);
  const size_t length = end - first;

  size_t count = 0;
  for (size_t at = 0; at < marks.size(); ++at) count += marks[at].failed && (at == 0 || !marks[at - 1].failed);
  // Runs that name neither event nor commit may well be repeats on the same code.
  const size_t enough = inquiry.record().commit || inquiry.record().event ? 3 : 2;
  // A long streak that reaches the edge of the window may go on for any length.
  const bool is_long = length > kRunsEachSide / 2;
  return {.on_and_off = count >= enough,
          .failures = static_cast<double>(std::ranges::count(marks, true, &Mark::failed) - length),
          .runs = static_cast<double>(marks.size() - length),
          .first = is_long && first == marks.begin() ? 0 : inquiry.history().links(first->record).revision,
          .last = is_long && end == marks.end() ? kNone : inquiry.history().links((end - 1)->record).revision};
}

}  // namespace flakecast
