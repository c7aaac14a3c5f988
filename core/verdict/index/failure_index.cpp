#include "verdict/index/failure_index.hpp"

#include <flakecast/threads.hpp>
#include <unordered_set>
#include <utility>

namespace flakecast::verdict::index {
namespace {

bool is_of_a_shard(const History& history, const Failure& failure) {
  return failure.test == kNone && history.job_of(failure.record).sharded;
}

}  // namespace

std::span<const Occurrence> FailureHistory::around(RecordId id, size_t each_side, Horizon horizon, size_t guess) const {
  const auto count_before = [](std::span<const Occurrence> some, RecordId record) -> size_t {
    return std::ranges::lower_bound(some, record, {}, &Occurrence::record) - some.begin();
  };
  const bool guessed = guess < occurrences.size() && occurrences[guess].record == id;
  const size_t own = guessed ? guess : count_before(occurrences, id);
  const size_t first = own - std::min(own, each_side);
  const auto near = occurrences.subspan(first, std::min(occurrences.size(), own + each_side + 1) - first);
  return near.empty() || horizon.includes(near.back().record) ? near : near.first(count_before(near, horizon.end));
}

const Occurrence* FailureHistory::in_record(RecordId id) const {
  const auto found = std::ranges::lower_bound(occurrences, id, {}, &Occurrence::record);
  return found != occurrences.end() && found->record == id ? &*found : nullptr;
}

const Site* FailureHistory::find_site(uint32_t number) const {
  const auto found = std::ranges::lower_bound(results->sites, number, {}, &Site::number);
  return found != results->sites.end() && found->number == number ? &*found : nullptr;
}

FailureIndex::FailureIndex(const History& history, const SeriesIndex& series, const RedIndex& reds,
                           const Signatures& signatures, const Parameters& parameters)
    : history_(history),
      reds_(reds),
      largest_plain_group_(parameters.count("limits.results_each_side"_p)),
      known_tests_(reds.all().size()) {
  list_occurrences(signatures, parameters["chance.most_recoveries"_p]);
  find_results_of_jobs(series);
  find_results_of_tests();
  count_known_tests();
}

FailureIndex::Subject& FailureIndex::subject_of(RecordId id, TestId test) {
  if (test == kNone) return families_[history_.series_of(id).family];
  const TestKey key = test_key(history_, id, test);
  // Tests mostly fail in the order in which they did before.
  if (++last_test_ >= tests_.size() || tests_[last_test_].first != key) {
    last_test_ = test_numbers_.number({key.repo, key.component, key.original}).first;
    if (last_test_ == tests_.size()) tests_.emplace_back(key, Subject());
  }
  return tests_[last_test_].second;
}

template <class Visit>
void FailureIndex::for_each_occurrence(const Signatures& signatures, float most_recoveries, Visit visit) {
  for (RecordId id = 0; id < history_.records().size(); ++id) {
    const Record& record = history_.record(id);
    const Red* red = reds_.find(id);
    if (!red && record.results.count == 0) continue;
    const uint32_t change = history_.revision_of(id).change;
    if (red) {
      for (const Failure& failure : red->failures) {
        const Occurrence occurrence{&failure, id, change, failure.signature};
        visit(subject_of(id, failure.test), occurrence);
        if (is_of_a_shard(history_, failure)) visit(sharded_[history_.job_of(id).family], occurrence);
      }
    } else {
      for (const Array<Result> tries : failed_tests(history_, record))
        visit(subject_of(id, tries.back().test), {nullptr, id, change, signatures.of(tries.back().message)});
    }
    const std::vector<Array<Result>> recovered = recovered_tests(history_, record);
    for (const Array<Result> tries : recovered) {
      const Result& failed = *std::ranges::find(tries, outcome::fail, &Result::outcome);
      const float share = std::min(1.0F, most_recoveries / recovered.size());
      visit(subject_of(id, failed.test), {nullptr, id, change, signatures.of(failed.message), share});
    }
  }
}

void FailureIndex::list_occurrences(const Signatures& signatures, float most_recoveries) {
  size_t total = 0;
  for_each_occurrence(signatures, most_recoveries, [&](Subject& subject, const Occurrence& /*unused*/) {
    ++subject.count;
    ++total;
  });
  occurrences_.resize(total);
  of_failure_.reserve(reds_.failures().size());
  uint32_t taken = 0;
  for_each_occurrence(signatures, most_recoveries, [&](Subject& subject, const Occurrence& occurrence) {
    if (subject.first == kNone) {
      subject.first = std::exchange(taken, taken + subject.count);
      subject.history.occurrences = std::span(occurrences_).subspan(subject.first, subject.count);
    }
    // Failures come in the order of their numbers, and each first for its own subject.
    if (occurrence.failure && occurrence.failure->number == of_failure_.size())
      of_failure_.push_back({&subject.history, subject.listed, subject.last_failure});
    occurrences_[subject.first + subject.listed++] = occurrence;
    subject.last_failure = occurrence.failure ? occurrence.failure->number : kNone;
  });
}

const FailureHistory& FailureIndex::history_of_all_shards(const Failure& failure) const {
  return is_of_a_shard(history_, failure) ? sharded_.at(history_.job_of(failure.record).family).history
                                          : history_of(failure);
}

void FailureIndex::find_results_of_jobs(const SeriesIndex& series) {
  const Array<Series> all = history_.series();
  std::map<uint32_t, SeriesSince> sites;
  for (uint32_t number = 0; number < all.size(); ++number) {
    const Series& own = all[number];
    if (!families_.contains(own.family)) continue;
    sites[own.family][number] = own.first;
    if (own.predecessor == kNone || all[own.predecessor].family == own.family) continue;
    RecordId& since = sites[own.family].try_emplace(own.predecessor, kNone).first->second;
    since = std::min(since, own.renamed_at);
    if (const auto former = families_.find(all[own.predecessor].family); former != families_.end())
      families_[own.family].history.formers.push_back({&former->second.history, own.predecessor, own.renamed_at});
  }
  add_results(families_, sites, series);

  sites.clear();
  for (RecordId id = 0; !sharded_.empty() && id < history_.records().size(); ++id) {
    if (history_.job_of(id).sharded) sites[history_.job_of(id).family].try_emplace(history_.links(id).series, id);
  }
  add_results(sharded_, sites, series);
}

void FailureIndex::add_results(std::map<uint32_t, Subject>& families, const std::map<uint32_t, SeriesSince>& sites,
                               const SeriesIndex& series) {
  std::vector<std::pair<Results*, const SeriesSince*>> work;
  for (auto& [family, own] : families) {
    work.emplace_back(&results_.emplace_back(), &sites.at(family));
    own.history.results = work.back().first;
  }
  for_each_in_parallel(work.size(), [&](size_t at) {
    Results& results = *work[at].first;
    for (const auto& [number, since] : *work[at].second) {
      results.sites.push_back({number, since});
      for (const RecordId id : series.decided(number)) add_run(results, {id});
    }
    join_sites(results);
    group_by_revision(results);
  });
}

void FailureIndex::find_results_of_tests() {
  if (tests_.empty()) return;
  const TestRuns runs(history_);
  std::map<const TestRuns::Sites*, const Results*> shared;
  for (auto& [test, own] : tests_) {
    const TestRuns::Sites& sites = runs.sites(test);
    const Results*& known = shared[&sites];
    if (!known) {
      Results& results = results_.emplace_back();
      for (const auto& [job, since, entries] : sites) {
        results.sites.push_back({job, since});
        for (const TestRuns::Entry& entry : entries)
          add_run(results, {entry.record, entry.withdrawn_by, entry.kind == TestRuns::Entry::unlisted});
      }
      join_sites(results);
      group_by_revision(results);
      known = &results;
    }
    own.history.results = known;
  }
}

/// The entry is of the last site.
void FailureIndex::add_run(Results& results, Results::Entry entry) const {
  Site& site = results.sites.back();
  const Record& record = history_.record(entry.record);
  entry.lists_tests = record.roster != 0;
  entry.has_results = record.results.count > 0;
  entry.labels = record.labels;
  entry.red = history_.links(entry.record).verdict;
  entry.site = site.number;
  entry.known_from = std::max(entry.record, site.since);
  results.entries.push_back(entry);
  (entry.unlisted ? site.unlisted : site.runs).push_back(entry.record);
  if (!entry.unlisted && history_.revision_of(entry.record).place == place::trunk)
    site.runs_on_trunk.push_back(entry.record);
}

void FailureIndex::join_sites(Results& results) {
  for (const Site& site : results.sites) {
    results.since = std::min(results.since, site.since);
    if (!site.runs.empty() && site.runs.front() < site.since) {
      results.late_sites.push_back(&site);
      continue;
    }
    results.runs.insert(results.runs.end(), site.runs.begin(), site.runs.end());
    results.runs_on_trunk.insert(results.runs_on_trunk.end(), site.runs_on_trunk.begin(), site.runs_on_trunk.end());
  }
  if (results.sites.size() == 1) return;
  std::ranges::sort(results.runs);
  std::ranges::sort(results.runs_on_trunk);
}

void FailureIndex::group_by_revision(Results& results) const {
  std::vector<std::array<uint32_t, 3>> places;  // line, revision and position
  places.reserve(results.entries.size());
  for (const Results::Entry& entry : results.entries) {
    places.push_back({history_.revision_of(entry.record).line, history_.links(entry.record).revision,
                      static_cast<uint32_t>(places.size())});
  }
  std::ranges::stable_sort(places);  // quicker than `sort` on what is nearly in order
  std::vector<Results::Entry> entries;
  entries.reserve(places.size());
  for (const auto& [line, revision, position] : places) {
    if (results.groups.empty() || results.groups.back().revision != revision)
      results.groups.push_back({line, revision, {static_cast<uint32_t>(entries.size()), 0}});
    ++results.groups.back().entries.count;
    entries.push_back(results.entries[position]);
  }
  results.entries = std::move(entries);
  results.group_of_revision.reserve(results.groups.size());
  for (const Results::Group& group : results.groups) {
    results.group_of_revision[group.revision] = &group - results.groups.data();
    if (group.entries.count <= largest_plain_group_) continue;
    std::vector<const Results::Entry*>& by_record = results.large_groups[group.revision];
    for (const Results::Entry& entry : std::span(results.entries).subspan(group.entries.first, group.entries.count))
      by_record.push_back(&entry);
    std::ranges::stable_sort(by_record, {}, &Results::Entry::record);
  }
}

void FailureIndex::count_known_tests() {
  history::Numbering<2> rosters_seen;
  std::vector<std::unordered_set<TestId>> tests_seen(history_.jobs().size());
  std::vector<uint32_t> shards(history_.jobs().size(), 1);
  for (RecordId id = 0; id < history_.records().size(); ++id) {
    const Record& record = history_.record(id);
    const JobRun& run = history_.job_run_of(id);
    if (record.roster && rosters_seen.number({run.job, record.roster}).second) {
      for (const TestId test : history_.roster(record)) tests_seen[run.job].insert(history_.original_of(id, test));
    }
    if (run.complete && history_.records_of(run).back() == id) shards[run.job] = run.records.count;
    if (const uint32_t red = history_.links(id).verdict; red != kNone)
      known_tests_[red] = tests_seen[run.job].size() / shards[run.job];
  }
}

}  // namespace flakecast::verdict::index
