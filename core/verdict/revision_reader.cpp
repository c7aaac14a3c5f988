#include "verdict/revision_reader.hpp"

#include <algorithm>
#include <utility>

namespace flakecast {
namespace {

constexpr double kStrongest = 1e30;

}  // namespace

size_t RevisionReader::stop_at(uint32_t revision) const {
  return std::ranges::lower_bound(suite_.stops, std::pair(history_.revisions()[revision].line, revision), {},
                                  [](const Suite::Stop& stop) { return std::pair(stop.line, stop.revision); }) -
         suite_.stops.begin();
}

Reading RevisionReader::read(uint32_t revision) const {
  const size_t at = stop_at(revision);
  return at < stops().size() && stops()[at].revision == revision ? read(stops()[at]) : Reading();
}

Reading RevisionReader::read(const Suite::Stop& stop) const {
  Reading reading;
  const auto executions = std::span(suite_.executions).subspan(stop.executions.first, stop.executions.count);
  for (auto next = executions.begin(); next != executions.end();) {
    const uint32_t series = next->series;
    const bool is_here = series == inquiry_.links().series;
    const bool known =
        inquiry_.horizon.shows(std::ranges::lower_bound(subject_.homes, series, {}, &Subject::Home::series)->since);
    Reading platform;
    for (; next != executions.end() && next->series == series; ++next) {
      if (known && inquiry_.horizon.shows(next->record) && next->record != inquiry_.red.record)
        observe(next->record, platform, reading);
    }
    if (is_here) {
      reading.here = platform.here;
      reading.passed_here = platform.passed_here;
      reading.failed_here = platform.failed_here;
      reading.left_out = platform.left_out;
    } else if (platform.seen_here()) {
      reading.elsewhere = std::min(
          kStrongest, reading.elsewhere * (prior::kSparesAPlatform + (1 - prior::kSparesAPlatform) * platform.here));
      ++(platform.failed_here && !platform.passed_here ? reading.failed_elsewhere : reading.passed_elsewhere);
    }
  }
  return reading;
}

void RevisionReader::observe(RecordId id, Reading& platform, Reading& revision) const {
  const Record& record = history_.record(id);
  const Case* red = inquiry_.casebook.case_of(id);
  // Jobs of one name in one attempt are namesakes, and say no more of each other than any two jobs do.
  if (history_.links(id).run == inquiry_.links().run && history_.links(id).series == inquiry_.links().series &&
      record.attempt == inquiry_.record().attempt) {
    return;
  }
  const bool has_passed = passed(record);
  if (has_passed && is_another_day(id)) {
    if (!std::exchange(platform.passed_another_day, true) && !platform.passed_here)
      platform.here *= prior::kPassesAnotherDay;
    return;
  }
  if (has_passed) {
    // However often it failed besides, one pass shows that the code can pass.
    platform.here = platform.passed_here++ ? platform.here : prior::kPassesAnyway;
    return;
  }
  if (!red || !red->weighed) return;
  const auto other = std::ranges::lower_bound(red->symptoms, symptom_.test, {}, &Symptom::test);
  if (other == red->symptoms.end() || other->test != symptom_.test) {
    // Where a job lists only its failures, a test that is left out has passed, or was never reached.
    if (symptom_.test != kNone && red->lists_only_failures) {
      platform.here *= prior::kNeverReached;
      platform.left_out = true;
    }
    return;
  }

  const bool comparable = symptom_.test == kNone || !other->signature == !symptom_.signature;
  const bool alike =
      !comparable || (other->signature == symptom_.signature && (symptom_.test != kNone || same_manner(*red)));
  const double kinship =
      !comparable ? 1 : prior::kLooksDifferent + (alike ? (1 - prior::kLooksDifferent) / other->rarity : 0);
  if (!platform.passed_here)
    platform.here = std::min(kStrongest, platform.here * (machine_weight(other->weights) + kinship / other->alibi));
  ++platform.failed_here;
  if (revision.failure && revision.failure->alibi <= other->alibi) return;
  revision.failure = &*other;
  revision.kinship = kinship;
  revision.alike = alike;
}

bool RevisionReader::same_manner(const Case& other) const {
  const bool timed = other.ending != kUntimed && inquiry_.red.ending != kUntimed;
  return history_.record(other.record).step == inquiry_.record().step &&
         (!timed || other.ending == inquiry_.red.ending);
}

/// True for another run of the red's own sequence that is far from it in time, and is not its next try.
bool RevisionReader::is_another_day(RecordId id) const {
  const Links& links = history_.links(id);
  if (links.sequence != inquiry_.links().sequence || links.run == inquiry_.links().run) return false;
  if (std::abs(time_of(history_.record(id)) - time_of(inquiry_.record())) < prior::kBreakageLasts) return false;
  const Array<RecordId> tries = history_.records_of(history_.sequence_of(id));
  return id < inquiry_.red.record || *std::ranges::upper_bound(tries, inquiry_.red.record) != id;
}

/// A green job that lists no tests may still have run them, unless it was over too soon for that.
bool RevisionReader::passed(const Record& record) const {
  if (symptom_.test == kNone) return record.outcome == outcome::pass;
  if (!record.roster) {
    const bool too_soon = duration_of(record) > 0 && duration_of(record) < 0.1 * duration_of(inquiry_.record());
    return record.outcome == outcome::pass && !too_soon;
  }
  if (record.results.count) {
    if (const Array<Result> tries = history_.tries(record, symptom_.test); !tries.empty())
      return tries.back().outcome == outcome::pass;
  }
  if (record.roster == roster_with_test_) return true;
  const bool is_listed = std::ranges::binary_search(history_.roster(record), symptom_.test);
  if (is_listed) roster_with_test_ = record.roster;
  return is_listed;
}

}  // namespace flakecast
