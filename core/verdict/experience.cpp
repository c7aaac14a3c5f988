#include "verdict/experience.hpp"

#include <algorithm>
#include <cmath>

#include "verdict/priors.hpp"

namespace flakecast {
namespace {

/// Stands for every value, in a key that holds a total.
constexpr uint32_t kAny = kNone;

// Columns: code, chance, machine. Code breaks neighbours, chance strikes one test, and machines strike all over.
constexpr std::array<ByOrigin, kShapes> kShapePriors{{
    {0.45, 0.86, 0.20},   // one test
    {0.17, 0.06, 0.03},   // 2 or 3, together
    {0.04, 0.02, 0.15},   // 2 or 3, scattered
    {0.12, 0.03, 0.02},   // 4 to 9, together
    {0.04, 0.01, 0.12},   // 4 to 9, scattered
    {0.06, 0.01, 0.02},   // 10 to 29, together
    {0.04, 0.004, 0.16},  // 10 to 29, scattered
    {0.02, 0.004, 0.02},  // more, together
    {0.06, 0.002, 0.28},  // more, scattered
}};

constexpr std::array<ByOrigin, kEndings> kEndingPriors{{
    {0.50, 0.50, 0.50},  // untimed
    {0.03, 0.01, 0.25},  // at once
    {0.30, 0.15, 0.40},  // early
    {0.55, 0.70, 0.25},  // on time
    {0.05, 0.12, 0.12},  // late
    {0.60, 1.00, 0.30},  // in tests
}};

/// How many failures each of the priors above is worth.
constexpr double kLookWorth = 12;
/// And how many the repository's mixture of origins is worth, for one signature.
constexpr double kSignatureWorth = 3;

double total(const ByOrigin& counts) { return counts[kCode] + counts[kChance] + counts[kMachine]; }

ByOrigin shares(const ByOrigin& hits, const ByOrigin& all, const ByOrigin& expected, double worth) {
  ByOrigin result{};
  for (size_t origin = 0; origin < kOrigins; ++origin)
    result[origin] = prior::Rate{expected[origin], worth}.after(hits[origin], all[origin]);
  return result;
}

bool is_first_try_of_a_change(const History& history, RecordId id) {
  return history.revision_of(id).place == place::change && history.record(id).attempt == 1;
}

}  // namespace

uint8_t shape_of(size_t tests, bool scattered) {
  if (tests < 2) return 0;
  const int size = tests < 4 ? 0 : tests < 10 ? 1 : tests < 30 ? 2 : 3;
  return 1 + 2 * size + scattered;
}

void Experience::count(RecordId id) {
  if (!is_decided(history_.record(id))) return;
  for (const uint32_t pool : {history_.record(id).pool, kAny}) add({kJobs, history_.record(id).repo, pool, 0}, {1}, 1);
  if (is_first_try_of_a_change(history_, id)) add({kChangesTried, history_.series_of(id).family, 0, 0}, {1}, 1);
}

void Experience::add(const Case& red, double sign) {
  if (!red.weighed) return;
  const Record& record = history_.record(red.record);
  const uint32_t family = history_.series_of(red.record).family;
  if (is_first_try_of_a_change(history_, red.record)) add({kChangesBroken, family, 0, 0}, {red.weights.change}, sign);
  for (const uint32_t pool : {record.pool, kAny}) add({kBlips, record.repo, pool, 0}, {red.weights.blip}, sign);
  for (const Lesson& lesson : red.lessons) {
    if (lesson.signature) {
      for (const uint32_t signature : {lesson.signature, kAny})
        add({kSignature, record.repo, signature, 0}, lesson.weights, sign);
    }
    if (lesson.shape == kNoShape) continue;
    for (const uint32_t shape : {uint32_t{lesson.shape}, kAny})
      add({kShape, record.repo, shape, 0}, lesson.weights, sign);
  }
  if (red.no_runner) return;
  // A test's flake rate counts its failures directly, so they say nothing of how the job itself flakes.
  const bool in_tests = red.ending == kInTests;
  const ByOrigin weights{code_weight(red.weights), in_tests ? 0 : red.weights.chance, machine_weight(red.weights)};
  for (const uint32_t ending : {uint32_t{red.ending}, kAny}) add({kEnding, record.repo, ending, 0}, weights, sign);
  add({kManner, family, red.ending, in_tests ? 0 : record.step}, weights, sign);
  add({kManner, family, kAny, 0}, weights, sign);
  if (in_tests) return;
  for (const uint32_t step : {record.step, kAny}) add({kStep, family, step, 0}, {1}, sign);
}

void Experience::add(const Key& key, const ByOrigin& weights, double sign) {
  ByOrigin& counts = counts_[key];
  for (size_t origin = 0; origin < kOrigins; ++origin)
    counts[origin] = std::max(0.0, counts[origin] + sign * weights[origin]);
}

ByOrigin Experience::get(const Key& key) const {
  const auto found = counts_.find(key);
  return found == counts_.end() ? ByOrigin{} : found->second;
}

double Experience::change_rate(RecordId id) const {
  const uint32_t family = history_.series_of(id).family;
  const double learnt =
      prior::kChangeBreaksJob.after(get({kChangesBroken, family, 0, 0})[0], get({kChangesTried, family, 0, 0})[0]);
  return std::clamp(learnt, 0.01, 0.4);
}

double Experience::blip_rate(RecordId id) const {
  const Record& record = history_.record(id);
  prior::Rate rate = prior::kBlips;
  for (const uint32_t pool : {kAny, record.pool}) {
    rate.value = rate.after(get({kBlips, record.repo, pool, 0})[0], get({kJobs, record.repo, pool, 0})[0]);
  }
  return rate.value;
}

ByOrigin Experience::manner(const Case& red) const {
  const Record& record = history_.record(red.record);
  const uint32_t family = history_.series_of(red.record).family;
  const bool in_tests = red.ending == kInTests;
  ByOrigin expected = shares(get({kEnding, record.repo, red.ending, 0}), get({kEnding, record.repo, kAny, 0}),
                             kEndingPriors[red.ending], kLookWorth);
  if (red.ending == kUntimed) expected = kEndingPriors[kUntimed];
  if (!in_tests) {
    const double step = (get({kStep, family, record.step, 0})[0] + 1) / (get({kStep, family, kAny, 0})[0] + 1);
    for (double& share : expected) share *= std::sqrt(step);
  }
  if (red.ending == kUntimed && !record.step) return expected;
  ByOrigin learnt = shares(get({kManner, family, red.ending, in_tests ? 0 : record.step}),
                           get({kManner, family, kAny, 0}), expected, kLookWorth / 2);
  // A job that dies within seconds has hardly reached the code, however often it does so.
  if (red.ending == kAtOnce) {
    for (const Origin origin : {kCode, kChance})
      learnt[origin] = std::min(learnt[origin], 2 * kEndingPriors[kAtOnce][origin]);
  }
  return learnt;
}

ByOrigin Experience::shape(RecordId id, uint8_t shape) const {
  const Name repo = history_.record(id).repo;
  return shares(get({kShape, repo, shape, 0}), get({kShape, repo, kAny, 0}), kShapePriors[shape], kLookWorth);
}

double Experience::frequency(RecordId id, uint32_t signature) const {
  if (!signature) return 1;
  const Name repo = history_.record(id).repo;
  const double share = total(get({kSignature, repo, signature, 0})) / (total(get({kSignature, repo, kAny, 0})) + 20);
  return std::clamp(share, 0.02, 0.3);
}

ByOrigin Experience::lift(RecordId id, uint32_t signature) const {
  if (!signature) return {1, 1, 1};
  const Name repo = history_.record(id).repo;
  const ByOrigin own = get({kSignature, repo, signature, 0});
  const ByOrigin all = get({kSignature, repo, kAny, 0});
  ByOrigin lifts{};
  for (size_t origin = 0; origin < kOrigins; ++origin) {
    const double usual = (all[origin] + kSignatureWorth) / (total(all) + all.size() * kSignatureWorth);
    // Bounded below, so that an early mistake about a text cannot lock itself in.
    lifts[origin] = std::max(0.1, prior::Rate{usual, kSignatureWorth}.after(own[origin], total(own)) / usual);
  }
  return lifts;
}

}  // namespace flakecast
