// Reproduces a test's failure on this machine, and finds what it takes.
#pragma once

#include <map>
#include <optional>
#include <set>

#include "runners/suite.hpp"

namespace flakecast::hunt {

using runners::Words;

enum class Condition : uint8_t { alone, order, shuffled, load };
inline constexpr auto kConditionNames = std::to_array<std::string_view>({"alone", "order", "shuffled", "load"});

/// What is known of the test's failures elsewhere.
struct Past {
  std::optional<Words> after{};  ///< the tests that ran before it, when it failed
  uint32_t seed = 0;             ///< that shuffled that run
  double rate = 0;               ///< 0 if it is unknown
  std::string source{};          ///< a phrase for where the order is from
};

struct Request {
  std::string test;
  Past past{};
  std::set<Condition> conditions{Condition::alone, Condition::order, Condition::shuffled, Condition::load};
  uint32_t runs = 20;  ///< under each condition
  std::chrono::seconds budget = std::chrono::minutes(10);
  std::chrono::seconds timeout = std::chrono::minutes(10);  ///< of one run
  std::function<void(std::string_view)> progress = [](std::string_view) {};
};

struct Count {
  uint32_t runs = 0;
  uint32_t failures = 0;
};

enum class Diagnosis : uint8_t {
  not_reproduced,
  racy,       ///< it passes and fails alone
  load,       ///< it fails only while the processors are busy
  polluted,   ///< it fails after `others`
  dependent,  ///< it passes only after `others`
  in_suite,   ///< it failed only among other tests, and none was singled out
  broken,     ///< it never passed alone
  left_over,  ///< it passed alone until other tests had run, and never since
  // Of `prove`.
  proven,
  unproven,
  still_fails,
};

struct Findings {
  std::string test;
  Diagnosis diagnosis = Diagnosis::not_reproduced;
  std::map<Condition, Count> counts{};
  Words others{};
  Count after_others{};
  Words command{};        ///< the shortest that fails; empty if nothing did
  std::string message{};  ///< of the first failure
  std::vector<std::string> notes{};
  uint32_t runs = 0;  ///< of the command, for whatever purpose
  double seconds = 0;
  bool out_of_time = false;
  bool interrupted = false;
  // Of `prove`.
  double old_rate = 0;
  uint32_t passes_needed = 0;  ///< under each condition
};

/// Both throw Error if the command cannot be run, or does not run the test.
Findings hunt(runners::Suite& suite, const Request& request);
/// Runs the test until so many passes would come less than one time in twenty at the past's rate, which must be known.
Findings prove(runners::Suite& suite, const Request& request);

}  // namespace flakecast::hunt
