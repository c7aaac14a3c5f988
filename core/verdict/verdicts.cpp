#include "verdict/verdicts.hpp"

#include <atomic>
#include <flakecast/threads.hpp>

#include "verdict/fingerprints.hpp"
#include "verdict/packing.hpp"
#include "verdict/repository_verdicts.hpp"
#include "verdict/shared_observations.hpp"

namespace flakecast::verdict {
namespace {

/// A place for the verdict of each red and each failing test.
Verdicts empty_verdicts(const History& history, bool with_examples) {
  Verdicts verdicts;
  uint32_t tests = 0;
  for (RecordId id = 0; id < history.records().size(); ++id) {
    if (history.links(id).verdict == kNone) continue;
    Verdict& verdict = verdicts.jobs.emplace_back();
    verdict.record = id;
    verdict.tests = {tests, static_cast<uint32_t>(failed_tests(history, history.record(id)).size())};
    tests += verdict.tests.count;
  }
  verdicts.job_bases.resize(verdicts.jobs.size());
  verdicts.test_details.resize(tests);
  if (with_examples) verdicts.examples.resize(verdicts.jobs.size());
  return verdicts;
}

/// It comes last, when the memory of the indexes is free again: there may be millions.
void list_test_verdicts(const History& history, const index::Signatures& signatures, Verdicts& verdicts) {
  verdicts.signatures = signatures.texts();
  verdicts.tests.reserve(verdicts.test_details.size());
  for (const Verdict& job : verdicts.jobs) {
    if (job.tests.count == 0) continue;
    for (const Array<Result> tries : failed_tests(history, history.record(job.record))) {
      const SharedTestVerdict& shared = *verdicts.test_details[verdicts.tests.size()];
      const Name message = tries.back().message;
      verdicts.tests.push_back(
          {tries.back().test,
           shared.cause,
           shared.confidence,
           shared.weights,
           {to_abi(signatures.first_line(message)), to_abi(verdicts.signatures[signatures.of(message)])}});
    }
  }
}

/// Gets each repository's verdicts from the cache, or else by weighing it. Several may be got at once.
class VerdictGatherer {
 public:
  VerdictGatherer(const History& whole, const VerdictRequest& request) : whole_(whole), request_(request) {
    if (request.cache) fingerprints_ = fingerprints_of(whole, repositories_, shared_, request);
  }

  Verdicts gather() && {
    std::vector<uint8_t> is_done(repositories_.size());
    for_each_in_parallel(is_done.size(), [&](size_t number) { is_done[number] = get(number, true); });
    if (request_.cache && request_.cache->is_for_another()) {
      Verdicts none;
      none.repositories_weighed = weighed_;
      return none;
    }
    // No process waits for another, which may be frozen.
    for_each_in_parallel(is_done.size(), [&](size_t number) {
      if (!is_done[number]) get(number, false);
    });
    list_test_verdicts(whole_, shared_.signatures, verdicts_);
    for (Verdicts::Memory& part : memory_) std::ranges::move(part, std::back_inserter(verdicts_.memory));
    verdicts_.repositories_weighed = weighed_;
    return std::move(verdicts_);
  }

 private:
  /// False if it was left to another process.
  bool get(size_t number, bool may_leave) {
    std::vector<uint32_t> reds;
    for (const RecordId id : repositories_[number]) {
      if (const uint32_t red = whole_.links(id).verdict; red != kNone) reds.push_back(red);
    }
    if (reds.empty()) return true;
    if (!request_.cache) {
      weigh(number);
      return true;
    }
    const CacheKey key{whole_.text(whole_.record(repositories_[number].front()).repo), fingerprints_[number],
                       reds.size()};
    const VerdictCache::Found found = request_.cache->find_or_claim(key);
    if (found.is_left_to_another && may_leave) return false;
    if (!found.verdicts) {
      weigh(number);
      request_.cache->keep(key, pack_verdicts(verdicts_, whole_, reds));
    } else if (!request_.cache->is_for_another()) {
      memory_[number].push_back(unpack_verdicts(*found.verdicts, whole_, reds, verdicts_));
    }
    return true;
  }

  void weigh(size_t number) {
    const history::RepositoryHistory repository(whole_, repositories_[number]);
    const index::Observations seen(repository, shared_, request_.clues, request_.overrides, request_.parameters);
    memory_[number] = weigh_repository(seen, shipped_, request_, verdicts_);
    ++weighed_;
  }

  const History& whole_;
  const VerdictRequest& request_;
  const std::vector<std::vector<RecordId>> repositories_ = history::records_by_repository(whole_);
  const index::SharedObservations shared_ = observe_shared(whole_, repositories_, request_);
  const learning::ShippedModels shipped_ = learning::shipped_models(request_.parameters);
  std::vector<uint64_t> fingerprints_;
  Verdicts verdicts_ = empty_verdicts(whole_, request_.wants_examples);
  std::vector<Verdicts::Memory> memory_{repositories_.size()};
  std::atomic<size_t> weighed_ = 0;
};

}  // namespace

Verdicts reach_verdicts(const History& history, const VerdictRequest& request) {
  return VerdictGatherer(history, request).gather();
}

}  // namespace flakecast::verdict
