#pragma once

#include <flakecast/array.hpp>
#include <memory>
#include <memory_resource>

#include "history/relations.hpp"
#include "verdict/learning/learner.hpp"
#include "verdict/verdict_cache.hpp"

namespace flakecast::verdict {

/// What one test's verdict rests on.
struct TestBasis {
  evidence::Counts counts{};
  bool marked = false;         ///< a person gave the verdict
  bool marked_in_run = false;  ///< and did so for this very run
};

/// The verdict of the tests of a job that were weighed as one.
struct SharedTestVerdict {
  Cause cause = cause::unknown;
  double confidence = 0;
  Weights weights{};
  TestBasis basis{};
};

/// An evidence::Fact that has been used.
struct KeptFact {
  std::string_view text{};
  evidence::Causes favours{}, opposes{};
  evidence::Fact::Subject subject{};
};

/// That of the job, or of the failing test that best shows its cause.
struct JobBasis {
  TestId test = kNone;
  bool marked = false;
  bool weighed = false;               ///< false if a clue or the run's structure settled it
  std::span<const KeptFact> facts{};  ///< strongest first
  double trust_in_stories = 1;
};

/// One verdict for each red. Can be moved but not copied, since it points into `memory`.
struct Verdicts {
  using Memory = std::vector<std::unique_ptr<std::pmr::memory_resource>>;

  std::vector<Verdict> jobs;
  std::vector<TestVerdict> tests;
  std::vector<JobBasis> job_bases;                     ///< one for each of `jobs`
  std::vector<const SharedTestVerdict*> test_details;  ///< one for each of `tests`
  std::vector<std::string> signatures;                 ///< that `tests` point into
  std::vector<learning::Example> examples;             ///< one for each of `jobs`, if they were asked for
  Memory memory;
  size_t repositories_weighed = 0;  ///< the others had no reds, or came from a cache

  const JobBasis& basis_of(const Verdict& verdict) const { return job_bases[&verdict - jobs.data()]; }
  const TestBasis& basis_of(const TestVerdict& verdict) const { return test_details[&verdict - tests.data()]->basis; }
};

/// All that the verdicts draw on, besides the history.
struct VerdictRequest {
  const parameters::Parameters& parameters;
  const model::Clues& clues;
  const model::Overrides& overrides;
  index::IsGeneric is_generic;  ///< called from several threads
  history::Mode mode;           ///< the one in which the history was related
  bool wants_examples = false;
  VerdictCache* cache = nullptr;  ///< only with hindsight, and without examples
};

/// Weighs the repositories on all cores. The result is the same on any number. With a cache that is for another
/// process, it holds only `repositories_weighed`.
Verdicts reach_verdicts(const History& history, const VerdictRequest& request);

}  // namespace flakecast::verdict
