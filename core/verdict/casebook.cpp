#include "verdict/casebook.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <flakecast/stats.hpp>
#include <map>
#include <ranges>
#include <tuple>
#include <unordered_set>
#include <utility>

#include "history/numbering.hpp"

namespace flakecast {
namespace {

/// How far back in a series to look for its passes.
constexpr size_t kFurthestPass = 200;
/// A job comes and goes if, in this many runs, it began to fail anew on this many changes.
constexpr size_t kTurnsWindow = 20;
constexpr size_t kLeastTurns = 4;

uint64_t pair_key(uint32_t a, uint32_t b) { return uint64_t{a} << 32 | b; }

/// A time-out ends as a cancellation, and is a result all the same.
bool ran_into_trouble(const Record& record, RecordId id, const Clues& clues) {
  return record.outcome == outcome::cancelled && clues.contains(id) &&
         std::ranges::all_of(clues.at(id), is_about_a_failure);
}

Ending ending_of(double duration, double usual) {
  if (duration <= 0 || usual <= 0) return kUntimed;
  if (duration < std::min(0.15 * usual, 45.0)) return kAtOnce;
  return duration < 0.7 * usual ? kEarly : duration <= 1.6 * usual ? kOnTime : kLate;
}

uint32_t commonest_signature(const std::vector<Symptom>& symptoms) {
  std::unordered_map<uint32_t, uint32_t> counts;
  uint32_t commonest = symptoms.front().signature;
  for (const Symptom& symptom : symptoms) {
    const uint32_t count = ++counts[symptom.signature];
    if (count > counts[commonest]) commonest = symptom.signature;
  }
  return commonest;
}

/// The failed tries of the tests that passed in the end.
std::vector<Result> recoveries(const Table& table, const Record& record) {
  std::vector<Result> found;
  table.for_each_eventful_test(record, [&](Array<Result> tries) {
    const auto failed = std::ranges::find(tries, outcome::fail, &Result::outcome);
    if (failed != tries.end() && tries.back().outcome == outcome::pass) found.push_back(*failed);
  });
  return found;
}

}  // namespace

Casebook::Casebook(const History& history, const Clues& clues, Signatures& signatures)
    : history_(history), decided_(history.series().size()), decided_on_trunk_(decided_.size()) {
  for (uint32_t series = 0; series < decided_.size(); ++series) {
    for (const RecordId id : history.records_of(history.series()[series])) {
      if (!is_decided(history.record(id)) && !ran_into_trouble(history.record(id), id, clues)) continue;
      decided_[series].push_back(id);
      if (history.revision_of(id).place == place::trunk) decided_on_trunk_[series].push_back(id);
    }
  }
  for (uint32_t index = 0; index < history.revisions().size(); ++index) {
    const Revision& revision = history.revisions()[index];
    changes_.resize(std::max<size_t>(changes_.size(), revision.change + 1));
    changes_[revision.change].push_back(index);
  }
  for (RecordId id = 0; id < history.records().size(); ++id) {
    const Record& record = history.record(id);
    if (record.commit && history.revision_of(id).place != place::change) {
      first_of_commit_.try_emplace(pair_key(record.component, record.commit), id);
    }
    if (is_red(record)) open_case(id, clues, signatures);
  }
  index_subjects(signatures);
  index_suites();
  index_shifts();
}

void Casebook::open_case(RecordId id, const Clues& clues, Signatures& signatures) {
  const Record& record = history_.record(id);
  Case& red = cases_.emplace_back();
  red.record = id;
  if (const auto given = clues.find(id); given != clues.end()) red.clues = given->second;
  red.signature = signatures.of(record.message);
  history_.for_each_eventful_test(record, [&](Array<Result> tries) {
    if (tries.back().outcome != outcome::fail) return;
    const auto failed = static_cast<uint32_t>(std::ranges::count(tries, outcome::fail, &Result::outcome));
    red.symptoms.push_back(
        {.test = tries.back().test, .signature = signatures.of(tries.back().message), .tries = failed});
  });
  if (red.symptoms.empty()) {
    red.symptoms.push_back({.signature = red.signature});
    red.ending = ending_of(duration_of(record), usual_duration(id));
  } else {
    red.signature = commonest_signature(red.symptoms);
    red.ending = kInTests;
    const auto recent = std::views::reverse(decided_before(id, kFurthestPass));
    const auto green =
        std::ranges::find_if(recent, [&](RecordId other) { return history_.record(other).outcome == outcome::pass; });
    red.lists_only_failures = green != recent.end() && !history_.record(*green).roster;
    note_unusual_step(red);
  }
  std::unordered_set<uint32_t> relapses;
  for (bool failing = true; const RecordId earlier : decided_before(id, kTurnsWindow)) {
    const bool failed = history_.record(earlier).outcome != outcome::pass;
    if (!std::exchange(failing, failed) && failed) relapses.insert(history_.revision_of(earlier).change);
  }
  red.comes_and_goes = relapses.size() >= kLeastTurns;
  for (const RecordId last : decided_before(id, 1)) {
    const Record& before = history_.record(last);
    red.repeats_last_failure =
        before.outcome != outcome::pass && std::ranges::any_of(red.symptoms, [&](const Symptom& symptom) {
          return symptom.test == kNone || history_.outcome_of(before, symptom.test) == outcome::fail;
        });
  }
}

/// A job that fails at another step than its tests do has more wrong with it than those tests.
void Casebook::note_unusual_step(Case& red) const {
  constexpr int kEnough = 3;
  const Name step = history_.record(red.record).step;
  int elsewhere = 0;
  for (const RecordId id : decided_before(red.record, kFurthestPass)) {
    const Case* earlier = case_of(id);
    if (!earlier || earlier->ending != kInTests) continue;
    if (history_.record(id).step == step) return;
    ++elsewhere;
  }
  if (step && elsewhere >= kEnough) {
    red.clues.push_back({{cause::broken, 100,
                          fmt::format("it failed at \"{}\", which is not where its tests fail", history_.text(step))}});
  }
}

void Casebook::index_subjects(Signatures& signatures) {
  Numbering<4> numbers;
  std::unordered_map<TestId, std::vector<std::pair<uint64_t, uint32_t>>> subjects_of_test;
  const auto subject_for = [&](RecordId id, TestId test) {
    const Record& record = history_.record(id);
    const uint32_t family = test == kNone ? history_.series_of(id).family : 0;
    const auto [number, added] = numbers.number({record.repo, record.component, test, family});
    if (added) subjects_.emplace_back().test = test;
    if (added && test != kNone) subjects_of_test[test].emplace_back(pair_key(record.repo, record.component), number);
    return number;
  };
  for (RecordId id = 0; id < history_.records().size(); ++id) {
    const std::vector<Result> recovered = recoveries(history_, history_.record(id));
    for (const Result& failed : recovered) {
      // Many tests that recover together had one passing trouble, not a flake each.
      const float share = std::min(1.0F, 4.0F / recovered.size());
      const uint32_t subject = subject_for(id, failed.test);
      subjects_[subject].failures.push_back({id, nullptr, signatures.of(failed.message), share});
    }
    if (!case_of(id)) continue;
    for (Symptom& symptom : cases_[history_.links(id).verdict].symptoms) {
      symptom.subject = subject_for(id, symptom.test);
      subjects_[symptom.subject].failures.push_back({id, &symptom, symptom.signature, 0});
    }
  }

  for (uint32_t index = 0; index < history_.series().size(); ++index) {
    const Series& series = history_.series()[index];
    const Record& first = history_.record(series.first);
    const uint32_t subject = numbers.find({first.repo, first.component, kNone, series.family});
    if (subject == kNone) continue;
    subjects_[subject].homes.push_back({index, series.first});
    if (series.predecessor == kNone || history_.series()[series.predecessor].family == series.family) continue;
    subjects_[subject].homes.push_back({series.predecessor, series.renamed_at});
    const uint32_t former =
        numbers.find({first.repo, first.component, kNone, history_.series()[series.predecessor].family});
    if (former != kNone) subjects_[subject].formers.push_back({former, series.predecessor, series.renamed_at});
  }
  find_homes_of_tests(subjects_of_test);
}

void Casebook::find_homes_of_tests(
    const std::unordered_map<TestId, std::vector<std::pair<uint64_t, uint32_t>>>& subjects_of) {
  std::unordered_set<uint64_t> rosters_seen;
  std::vector<std::unordered_set<TestId>> tests_seen(history_.series().size());
  for (RecordId id = 0; id < history_.records().size(); ++id) {
    const Record& record = history_.record(id);
    const Links& links = history_.links(id);
    if (record.roster && rosters_seen.insert(pair_key(links.series, record.roster)).second) {
      for (const TestId test : history_.roster(record)) {
        if (!tests_seen[links.series].insert(test).second || !subjects_of.contains(test)) continue;
        for (const auto& [owner, subject] : subjects_of.at(test)) {
          if (owner == pair_key(record.repo, record.component)) subjects_[subject].homes.push_back({links.series, id});
        }
      }
    }
    if (links.verdict != kNone) cases_[links.verdict].known_tests = tests_seen[links.series].size();
  }
}

void Casebook::index_suites() {
  std::map<std::vector<uint32_t>, uint32_t> numbers;
  for (Subject& subject : subjects_) {
    std::ranges::sort(subject.homes, {}, [](const Subject::Home& home) { return std::pair(home.series, home.since); });
    subject.homes.erase(std::ranges::unique(subject.homes, {}, &Subject::Home::series).begin(), subject.homes.end());
    std::vector<uint32_t> series;
    series.reserve(subject.homes.size());
    for (const Subject::Home& home : subject.homes) series.push_back(home.series);
    const auto [entry, added] = numbers.try_emplace(series, suites_.size());
    subject.suite = entry->second;
    if (!added) continue;

    Suite& suite = suites_.emplace_back();
    for (const uint32_t home : series) {
      for (const RecordId id : decided_[home]) suite.executions.push_back({id, home});
    }
    std::ranges::stable_sort(suite.executions, {}, [&](const Suite::Execution& execution) {
      return std::pair(history_.revision_of(execution.record).line, history_.links(execution.record).revision);
    });
    for (uint32_t index = 0; index < suite.executions.size(); ++index) {
      const uint32_t revision = history_.links(suite.executions[index].record).revision;
      if (suite.stops.empty() || suite.stops.back().revision != revision) {
        suite.stops.push_back({history_.revisions()[revision].line, revision, {index, 0}});
      }
      ++suite.stops.back().executions.count;
    }
  }
}

void Casebook::index_shifts() {
  const auto keys_of = [&](RecordId id) {
    const Record& r = history_.record(id);
    using Key = std::optional<Numbering<4>::Key>;
    // Where no pool is named, a repository's jobs on one platform stand in for it.
    const Key pool = r.pool ? Key({kPool, r.pool, 0, 0}) : Key({kPool, 0, r.repo, r.labels});
    if (!r.runner) return std::array<Key, kScopes>{pool};
    return std::array<Key, kScopes>{pool, Key({kRunner, r.runner, 0, 0}),
                                    Key({kRunnerAtJob, r.runner, history_.links(id).series, 0})};
  };
  Numbering<4> numbers;
  for (const Case& red : cases_) {
    const auto keys = keys_of(red.record);
    std::ranges::transform(keys, shifts_of_case_.emplace_back().begin(), [&](const auto& key) {
      if (!key) return kNone;
      if (numbers.number(*key).second) shifts_.emplace_back();
      return numbers.find(*key);
    });
  }
  for (RecordId id = 0; id < history_.records().size(); ++id) {
    if (!is_decided(history_.record(id)) && !case_of(id)) continue;
    for (const auto& key : keys_of(id)) {
      if (const uint32_t number = key ? numbers.find(*key) : kNone; number != kNone)
        shifts_[number].push_back(shift_of(id));
    }
  }
  for (std::vector<Shift>& shifts : shifts_) std::ranges::sort(shifts);
}

std::span<const RecordId> Casebook::decided_before(RecordId id, size_t count) const {
  const std::span<const RecordId> records = decided_[history_.links(id).series];
  const size_t end = std::ranges::lower_bound(records, id) - records.begin();
  return records.first(end).last(std::min(end, count));
}

uint32_t Casebook::base_revision(const Record& record, Horizon horizon) const {
  const auto found = record.base_commit ? first_of_commit_.find(pair_key(record.component, record.base_commit))
                                        : first_of_commit_.end();
  return found != first_of_commit_.end() && horizon.shows(found->second) ? history_.links(found->second).revision
                                                                         : kNone;
}

std::span<const Shift> Casebook::shifts(Scope scope, RecordId id) const {
  const uint32_t number = shifts_of_case_[history_.links(id).verdict][scope];
  return number == kNone ? std::span<const Shift>() : shifts_[number];
}

Shift Casebook::shift_of(RecordId id) const {
  const Record& record = history_.record(id);
  return {needed_at(record), id, is_red(record)};
}

double Casebook::usual_duration(RecordId id) const {
  constexpr size_t kEnough = 15;
  std::vector<double> durations;
  for (const RecordId other : std::views::reverse(decided_before(id, kFurthestPass))) {
    const Record& earlier = history_.record(other);
    if (earlier.outcome == outcome::pass && earlier.job && duration_of(earlier) > 0)
      durations.push_back(duration_of(earlier));
    if (durations.size() == kEnough) break;
  }
  return durations.size() < 2 ? 0 : stats::median(std::move(durations));
}

}  // namespace flakecast
