#pragma once

#include "verdict/evidence/context.hpp"
#include "verdict/evidence/fact.hpp"
#include "verdict/learning/answers.hpp"
#include "verdict/learning/estimate.hpp"
#include "verdict/learning/fitted_model.hpp"

namespace flakecast::verdict::learning {

/// What the model saw of a red when it finished, and what it has been told of it since.
struct Example {
  Group group = kJobs;
  std::vector<float> features{};  ///< empty if the model was not asked
  double worth = 1;               ///< less where several jobs of a run failed, which are not independent
  std::array<std::optional<double>, evidence::kQuestions> answers{};
};

/// Asks a repository's fitted models about its reds as they finish, and teaches them how they turned out.
class Learner {
 public:
  Learner(const index::Observations& seen, ShippedModels shipped, const parameters::Parameters& parameters);

  /// Call for each record as it finishes.
  void learn_from(RecordId id);
  /// Then for it again if it is red, once the stories have been weighed.
  void observe(evidence::Context context);

  /// As of the context's horizon.
  Estimate estimate(const evidence::Context& context) const;
  /// What was observed of the red and of one of its failures, strongest first.
  std::vector<evidence::Fact> facts(evidence::Context context, const index::Failure& failure,
                                    const Estimate& estimate) const;

  const Example& example_of(const index::Red& red) const { return examples_[red.number]; }

 private:
  /// What was said of a red when it finished.
  struct Prediction {
    evidence::PastOutcomes::Keys keys{};
    evidence::OutcomeTallies past_outcomes{};
    std::array<double, evidence::kQuestions> by_stories{};  ///< each in log odds
    std::array<double, evidence::kQuestions> by_regression{};

    std::vector<float> by_kind{};  ///< the log odds that each kind of evidence added for an own fault
    double code_weight = 0;
    const FittedModel* model = nullptr;
  };

  std::array<double, evidence::kQuestions> by_stories(const evidence::Context& context) const;
  void learn(const Answer& answer);

  const index::Observations& seen_;
  const parameters::Parameters& parameters_;
  std::array<FittedModel, kGroups> models_;
  evidence::PastOutcomes past_;
  std::vector<Answer> answers_;
  size_t learnt_ = 0;
  std::vector<Example> examples_;
  std::vector<Prediction> predictions_;
};

}  // namespace flakecast::verdict::learning
