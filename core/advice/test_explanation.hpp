#pragma once

#include <flakecast/timelines.hpp>

#include "analysis/analysis.hpp"

namespace flakecast::advice {

/// The runs of one test in one repository and component, or of one job. Every rate that is shown is a part's.
struct Part {
  Name repo = 0, component = 0;
  uint32_t job = kNone;  ///< set for a job
  std::string where{};   ///< tells it from the other parts of its explanation; empty if it is the only one
  std::vector<Trial> trials{};

  Tally tally() const { return Tally(trials); }
};

/// What a failure said. Both are empty if it said nothing.
struct FailureWords {
  std::string_view line{};
  std::string signature{};
};

/// Also for a test that passed on a retry inside its job, which has no verdict to say it.
FailureWords words_of(const History& history, const Trial& trial);

/// All that the history says of the tests, or the jobs, that have or had one name.
struct TestOrJobExplanation {
  struct Message {
    std::string_view latest;  ///< the line of the latest failure with this signature
    uint32_t count;
  };

  std::string name;
  std::vector<Part> parts{};
  std::vector<Trial> trials{};  ///< of all the parts, oldest first
  std::string headline{};
  std::vector<const model::ReportedFinding*> findings{};
  std::vector<Message> commonest{};

  std::vector<Trial> failures() const;
  /// Its latest results.
  std::string strip() const;
  /// The commonest first.
  const std::vector<Message>& messages() const { return commonest; }
  /// That of the weightiest finding that names one. Nothing for what has flaked since the history began.
  std::optional<Onset> onset() const;
};

/// With no part if there is no such test. `repo` keeps only the parts of one repository.
TestOrJobExplanation explain_test(const analysis::Analysis& analysis, const TestTimelines& timelines,
                                  std::string_view name, std::optional<std::string_view> repo = {});
TestOrJobExplanation explain_job(const analysis::Analysis& analysis, std::string_view name,
                                 std::optional<std::string_view> repo = {});

}  // namespace flakecast::advice
