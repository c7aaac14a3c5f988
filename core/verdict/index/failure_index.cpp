#include "verdict/index/failure_index.hpp"

#include <unordered_set>

#include "history/numbering.hpp"

namespace flakecast::verdict::index {

std::span<const Occurrence> FailureHistory::around(RecordId id, size_t each_side, Horizon horizon, size_t guess) const {
  const auto count_before = [](std::span<const Occurrence> some, RecordId record) -> size_t {
    return std::ranges::lower_bound(some, record, {}, &Occurrence::record) - some.begin();
  };
  const bool guessed = guess < occurrences.size() && occurrences[guess].record == id;
  const size_t own = guessed ? guess : count_before(occurrences, id);
  const size_t first = own - std::min(own, each_side);
  const auto near = std::span(occurrences).subspan(first, std::min(occurrences.size(), own + each_side + 1) - first);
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
      largest_plain_group_(parameters.count("limits.results_each_side"_p)),
      known_tests_(reds.all().size()) {
  of_failure_.reserve(reds.count_failures());
  const float most_recoveries = parameters["chance.most_recoveries"_p];
  for (RecordId id = 0; id < history.records().size(); ++id) {
    add_failures(id, reds.find(id), signatures);
    const std::vector<Array<Result>> recovered = recovered_tests(history, history.record(id));
    for (const Array<Result> tries : recovered) {
      const Result& failed = *std::ranges::find(tries, outcome::fail, &Result::outcome);
      tests_[test_key(history, id, failed.test)].occurrences.push_back(
          {nullptr, id, signatures.of(failed.message), true, std::min(1.0F, most_recoveries / recovered.size())});
    }
  }
  find_results_of_jobs(series);
  find_results_of_tests();
  count_known_tests();
}

void FailureIndex::add_failures(RecordId id, const Red* red, const Signatures& signatures) {
  if (!red) {
    for (const Array<Result> tries : failed_tests(history_, history_.record(id)))
      tests_[test_key(history_, id, tries.back().test)].occurrences.push_back(
          {nullptr, id, signatures.of(tries.back().message)});
    return;
  }
  for (const Failure& failure : red->failures) {
    const bool is_test = failure.test != kNone;
    FailureHistory& own =
        is_test ? tests_[test_key(history_, id, failure.test)] : families_[history_.series_of(id).family];
    const uint32_t sharded_family = !is_test && history_.job_of(id).sharded ? history_.job_of(id).family : kNone;
    of_failure_.push_back({&own, static_cast<uint32_t>(own.occurrences.size()), sharded_family});
    own.occurrences.push_back({&failure, id, failure.signature});
    if (sharded_family != kNone) sharded_[sharded_family].occurrences.push_back(own.occurrences.back());
  }
}

const FailureHistory& FailureIndex::history_of_all_shards(const Failure& failure) const {
  const Listing& listing = of_failure_[failure.number];
  return listing.sharded_family == kNone ? *listing.own : sharded_.at(listing.sharded_family);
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
      families_[own.family].formers.push_back({&former->second, own.predecessor, own.renamed_at});
  }
  for (auto& [family, own] : families_) own.results = results_of(sites[family], series);

  sites.clear();
  for (RecordId id = 0; !sharded_.empty() && id < history_.records().size(); ++id) {
    if (history_.job_of(id).sharded) sites[history_.job_of(id).family].try_emplace(history_.links(id).series, id);
  }
  for (auto& [family, whole] : sharded_) whole.results = results_of(sites[family], series);
}

const Results* FailureIndex::results_of(const SeriesSince& sites, const SeriesIndex& series) {
  Results& results = results_.emplace_back();
  for (const auto& [number, since] : sites) {
    results.sites.push_back({number, since});
    for (const RecordId id : series.decided(number)) add_run(results, {id});
  }
  join_sites(results);
  group_by_revision(results);
  return &results;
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
    own.results = known;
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
  std::ranges::sort(places);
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
