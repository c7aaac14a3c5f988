#include <gmock/gmock.h>

#include <cmath>
#include <flakecast/stats.hpp>
#include <numbers>

#include "property.hpp"

namespace flakecast::stats {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

std::vector<double> failures_of(std::string_view letters) {
  std::vector<double> failures;
  for (const char letter : letters) failures.push_back(letter == 'F');
  return failures;
}

double pick_share() { return *rc::gen::inRange(1, 100) / 100.0; }

TEST(Beta, IntervalsMatchClosedForms) {
  // Beta(1, n) has the distribution function 1 - (1 - x)^n, and Jeffreys' prior has (2 / pi) asin(sqrt x).
  const Interval none_in_nine = Beta{1, 1}.after(0, 9).interval(0.9);
  EXPECT_NEAR(none_in_nine.low, 1 - std::pow(0.95, 0.1), 1e-12);
  EXPECT_NEAR(none_in_nine.high, 1 - std::pow(0.05, 0.1), 1e-12);
  EXPECT_NEAR(Beta().interval(0.5).low, std::pow(std::sin(std::numbers::pi / 8), 2), 1e-12);
  EXPECT_NEAR((Beta{2, 2}.probability_above(0.25)), 27.0 / 32, 1e-12);
}

TEST(Beta, EvidenceFollowsTheRuleOfSuccession) {
  EXPECT_NEAR(std::exp(Beta{1, 1}.log_evidence(1, 2)), 1.0 / 2 * 1 / 3 * 2 / 4, 1e-12);
  EXPECT_NEAR((Beta{1, 1}.probability_of_passes(99)), 0.01, 1e-12);
}

TEST(Beta, AnIntervalHoldsItsMass) {
  EXPECT_PROPERTY([] {
    const Beta belief = Beta().after(*rc::gen::inRange(0, 500), *rc::gen::inRange(0, 50000));
    const double mass = pick_share();
    const Interval interval = belief.interval(mass);
    RC_ASSERT(std::abs(belief.probability_above(interval.low) - belief.probability_above(interval.high) - mass) < 1e-7);
  });
}

TEST(ChangePoints, FindsABreakageAndItsEnd) {
  EXPECT_THAT(change_points(failures_of("PPPPPPPPPPPPPPPPPPPPFFFFFFFFFFFFFFFFFFFFPPPPPPPPPPPPPPPPPPPP")),
              ElementsAre(20, 40));
}

TEST(ChangePoints, FindsNothingInASteadyRate) {
  EXPECT_THAT(change_points(failures_of("PPFPPPPFPPPFPPPPPFPPFPPPPPPFPPPF")), IsEmpty());
  EXPECT_THAT(change_points(failures_of("PPPPPPPPPPPPPPPPPPPF")), IsEmpty());
  EXPECT_THAT(change_points({}), IsEmpty());
}

TEST(ChangePoints, ASplitMustBeAsLikelyAsAsked) {
  // Under a flat prior PPPFFF has the probability 1/140 whole, and 1/16 in halves: odds of 8.75.
  EXPECT_THAT(change_points(failures_of("PPPFFF"), {1, 1}, 8.7), ElementsAre(3));
  EXPECT_THAT(change_points(failures_of("PPPFFF"), {1, 1}, 8.8), IsEmpty());
}

/// The weight of every path of states, bit k being set if step k is faulty, after a healthy or a faulty start.
std::vector<double> path_weights(const std::vector<Step>& steps, double share, bool starts_faulty) {
  std::vector<double> weights(size_t{1} << steps.size(), 1);
  for (size_t path = 0; path < weights.size(); ++path) {
    bool was = starts_faulty;
    for (size_t k = 0; k < steps.size(); ++k) {
      const bool is = (path >> k & 1) != 0;
      const double flip = was ? steps[k].leave : steps[k].leave * share / (1 - share);
      weights[path] *= (is == was ? 1 - flip : flip) * (is ? steps[k].ratio : 1);
      was = is;
    }
  }
  return weights;
}

TEST(HiddenFault, AgreesWithASumOverEveryPath) {
  EXPECT_PROPERTY([] {
    const double share = pick_share() / 2;
    std::vector<Step> steps(*rc::gen::inRange(1, 8));
    for (Step& step : steps) step = {std::pow(50, 2 * pick_share() - 1), pick_share()};
    const std::vector<double> healthy = path_weights(steps, share, false);
    const std::vector<double> faulty = path_weights(steps, share, true);
    const size_t asked = *rc::gen::inRange<size_t>(0, steps.size());
    double after_healthy = 0;
    double after_faulty = 0;
    double faulty_there = 0;
    for (size_t path = 0; path < healthy.size(); ++path) {
      after_healthy += healthy[path];
      after_faulty += faulty[path];
      if (path >> asked & 1) faulty_there += (1 - share) * healthy[path] + share * faulty[path];
    }
    const double expected = faulty_there / ((1 - share) * after_healthy + share * after_faulty);
    RC_ASSERT(std::abs(fault_evidence(steps, share) * after_healthy / after_faulty - 1) < 1e-9);
    RC_ASSERT(std::abs(fault_probabilities(steps, share)[asked] - expected) < 1e-9);
  });
}

TEST(Logistic, WithNoPriorItFitsTheSharesOfEachGroup) {
  const std::vector<double> features{1, 0, 1, 0, 1, 0, 1, 0, 1, 1, 1, 1, 1, 1};
  const Logistic model = Logistic{{0, 0}}.fitted(features, std::vector<double>{1, 0, 0, 0, 1, 1, 0}, 1e-9);
  EXPECT_NEAR(model.weights[0], std::log(1.0 / 3), 1e-6);
  EXPECT_NEAR(model.weights[1], std::log(6.0), 1e-6);
}

TEST(CompareRates, IsFishersExactTest) {
  EXPECT_NEAR(compare_rates({4, 4}, {0, 4}), 1.0 / 70, 1e-12);
  EXPECT_NEAR(compare_rates({3, 4}, {1, 4}), 17.0 / 70, 1e-12);
  EXPECT_NEAR(compare_rates({0, 0}, {1, 4}), 1, 1e-12);
}

TEST(CompareRates, GroupsWithRatesOfTheirOwnShowNoDifference) {
  const std::array<Comparison, 2> groups{{{{45, 90}, {5, 10}}, {{0, 10}, {0, 90}}}};
  EXPECT_LT(compare_rates({45, 100}, {5, 100}), 1e-9);
  EXPECT_GT(compare_rates(groups), 0.5);
}

TEST(Logistic, WithNoDataItKeepsItsPrior) {
  EXPECT_THAT((Logistic{{0.5, 2}}.fitted({}, {}, 1).weights), ElementsAre(0.5, 2));
}

TEST(Logistic, TheFitBalancesTheDataAgainstThePrior) {
  EXPECT_PROPERTY([](const std::vector<bool>& outcomes) {
    const double stiffness = 10 * pick_share();
    const double prior = logit(pick_share());
    const std::vector<double> successes(outcomes.begin(), outcomes.end());
    const double weight =
        Logistic{{prior}}.fitted(std::vector<double>(outcomes.size(), 1), successes, stiffness).weights[0];
    const double surplus = std::ranges::count(successes, 1.0) - sigmoid(weight) * successes.size();
    RC_ASSERT(std::abs(surplus - stiffness * (weight - prior)) < 1e-6);
  });
}

}  // namespace
}  // namespace flakecast::stats
