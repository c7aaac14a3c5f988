#include "verdict/fingerprints.hpp"

#include <boost/container_hash/hash.hpp>
#include <numeric>

#include "model/parallel_work.hpp"

namespace flakecast::verdict {
namespace {

using namespace parameters::literals;

template <class... Parts>
void mix(size_t& hash, const Parts&... parts) {
  (boost::hash_combine(hash, parts), ...);
}

size_t hash_of_text(std::string_view text) { return std::hash<std::string_view>()(text); }

/// Hashes records by their content.
class RecordHasher {
 public:
  RecordHasher(const History& whole, const index::Signatures& signatures, const VerdictRequest& request)
      : whole_(whole), signatures_(signatures), request_(request) {
    const fc_table& raw = whole.raw();
    for (const fc_str name : Array<fc_str>(raw.names)) names_.push_back(hash_of_text(from_abi(name)));
    for (const std::string& text : signatures.texts()) signature_texts_.push_back(hash_of_text(text));
    for (const Test& test : whole.tests())
      mix(tests_.emplace_back(), names_[test.name], names_[test.variant], names_[test.file]);
    for (uint32_t set = 0; set < raw.label_sets.count; ++set) {
      size_t& hash = label_sets_.emplace_back();
      for (const Label& label : whole.labels(set)) mix(hash, names_[label.key], names_[label.value]);
    }
    for (const fc_range roster : Array<fc_range>(raw.rosters)) {
      size_t& hash = rosters_.emplace_back();
      for (const TestId test : Array<TestId>(raw.roster_tests).slice(roster)) mix(hash, tests_[test]);
    }
  }

  /// Verdicts do not read a record's steps, or its tests' order and durations.
  size_t of_record(RecordId id) const {
    const Record& r = whole_.record(id);
    size_t hash = 0;
    for (const auto& field : kTextFields) mix(hash, names_[r.*field.member]);
    for (const auto& field : kNumberFields) mix(hash, r.*field.member);
    for (const auto& field : kTimeFields) mix(hash, r.*field.member);
    mix(hash, r.attempt, r.publishes, r.duration_s, r.outcome, r.run_outcome, label_sets_[r.labels],
        label_sets_[r.context], rosters_[r.roster], whole_.revision_of(id).place);
    for (const Result& result : whole_.results(r)) {
      mix(hash, tests_[result.test], result.outcome, names_[result.message], names_[result.location]);
      if (result.outcome == outcome::fail) mix_reading_of(result.message, hash);
    }
    if (is_red(r)) {
      mix_reading_of(r.message, hash);
      mix_clues_and_marks(id, hash);
    }
    return hash;
  }

 private:
  /// It depends on the rules.
  void mix_reading_of(Name message, size_t& hash) const {
    mix(hash, signature_texts_[signatures_.of(message)], hash_of_text(signatures_.first_line(message)));
  }

  void mix_clues_and_marks(RecordId id, size_t& hash) const {
    const auto test_hash = [&](TestId test) { return test == kNone ? 0 : tests_[test]; };
    if (const auto given = request_.clues.find(id); given != request_.clues.end()) {
      for (const model::GivenClue& clue : given->second)
        mix(hash, clue.cause, clue.weight, hash_of_text(clue.reason), test_hash(clue.test), hash_of_text(clue.source));
    }
    if (const auto given = request_.overrides.find(id); given != request_.overrides.end()) {
      for (const model::Override& mark : given->second)
        mix(hash, mark.cause, test_hash(mark.test), hash_of_text(mark.reason), mark.names_run, mark.spares_collateral);
    }
  }

  const History& whole_;
  const index::Signatures& signatures_;
  const VerdictRequest& request_;
  std::vector<size_t> names_, signature_texts_, tests_, label_sets_, rosters_;
};

/// One repository's reds among the starts of a machine.
struct RedStretch {
  size_t first, last;
  RecordId first_finished;
};

/// The starts that a walk from any of those reds can reach, at any horizon. A walk ends once it has seen `most` jobs,
/// and sees only those that have finished.
std::pair<size_t, size_t> reach_of(const History& whole, std::span<const index::JobStart> starts, RedStretch reds,
                                   size_t most) {
  size_t first = reds.first;
  for (size_t passes = 0; first > 0 && passes < most;) {
    const index::JobStart& start = starts[--first];
    passes += start.red == kNone && start.record < reds.first_finished;
  }
  size_t end = reds.last + 1;
  Time all_finished = 0;
  for (size_t passes = 0; end < starts.size() && (passes < most || starts[end].time <= all_finished); ++end) {
    if (starts[end].red == kNone && passes++ < most)
      all_finished = std::max(all_finished, time_of(whole.record(starts[end].record)));
  }
  return {first, end};
}

/// By repository: a sum over the jobs that its reds can see on their machines.
std::unordered_map<Name, size_t> hash_neighbours(const History& whole, const index::SharedObservations& shared,
                                                 std::span<const size_t> records, size_t most) {
  std::vector<size_t> reds;
  std::vector<size_t> changes(whole.revisions().size());  // each goes by its first red
  for (RecordId id = 0; id < records.size(); ++id) {
    if (whole.links(id).verdict == kNone) continue;
    size_t& change = changes[whole.revision_of(id).change];
    if (!change) change = records[id];
    const index::RedOutline& red = shared.outlines[reds.size()];
    mix(reds.emplace_back(records[id]), change, red.is_weighed, red.has_sign_of_machine, red.repeats_last_failure,
        red.ending, red.ratio, red.machine_weight);
  }
  std::unordered_map<Name, size_t> sums;
  std::vector<size_t> before;  // the sum over the starts before each
  for (uint32_t machine = 0; machine < shared.machines.size(); ++machine) {
    const std::span<const index::JobStart> starts = shared.machines.starts(machine);
    std::map<Name, RedStretch> stretches;
    before.assign(1, 0);
    for (size_t at = 0; at < starts.size(); ++at) {
      const index::JobStart& start = starts[at];
      before.push_back(before.back() + (start.red == kNone ? records[start.record] : reds[start.red]));
      if (start.red == kNone) continue;
      const Name repo = shared.machines.placement(start.red).repo;
      RedStretch& stretch = stretches.try_emplace(repo, RedStretch{at, at, start.record}).first->second;
      stretch = {stretch.first, at, std::min(stretch.first_finished, start.record)};
    }
    for (const auto& [repo, stretch] : stretches) {
      const auto [first, end] = reach_of(whole, starts, stretch, most);
      size_t hash = 0;
      mix(hash, before[end] - before[first]);
      sums[repo] += hash;
    }
  }
  return sums;
}

}  // namespace

std::vector<uint64_t> fingerprints_of(const History& whole, std::span<const std::vector<RecordId>> repositories,
                                      const index::SharedObservations& shared, const VerdictRequest& request) {
  const RecordHasher hasher(whole, shared.signatures, request);
  std::vector<size_t> records(whole.records().size());
  const size_t pieces = usable_cores();
  for_each_in_parallel(pieces, [&](size_t piece) {
    for (const RecordId id : model::piece_of(records.size(), pieces, piece)) records[id] = hasher.of_record(id);
  });
  std::unordered_map<Name, size_t> neighbours;
  if (!shared.outlines.empty())
    neighbours = hash_neighbours(whole, shared, records, request.parameters.count("limits.machine_jobs_each_side"_p));
  std::vector<uint64_t> fingerprints;
  for (const std::vector<RecordId>& ids : repositories) {
    size_t hash = 0;
    mix(hash, request.parameters.fingerprint(), neighbours[whole.record(ids.front()).repo]);
    for (const RecordId id : ids) mix(hash, records[id]);
    fingerprints.push_back(hash);
  }
  return fingerprints;
}

}  // namespace flakecast::verdict
