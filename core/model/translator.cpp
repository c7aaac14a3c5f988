#include "model/translator.hpp"

#include <algorithm>
#include <numeric>

namespace flakecast::model {

Translator::Translator(const Table& from, TableBuilder& into)
    : from_(from),
      into_(into),
      names_(from.raw().names.count, kNone),
      tests_(from.tests().size(), kNone),
      label_sets_(from.raw().label_sets.count, kNone),
      rosters_(from.raw().rosters.count) {}

Name Translator::name(Name original) {
  if (names_[original] == kNone) names_[original] = into_.name(from_.text(original));
  return names_[original];
}

TestId Translator::test(TestId original) {
  if (tests_[original] == kNone) {
    const Test& named = from_.tests()[original];
    tests_[original] = into_.test(from_.text(named.name), from_.text(named.variant), from_.text(named.file));
  }
  return tests_[original];
}

uint32_t Translator::labels(uint32_t original) {
  if (label_sets_[original] == kNone) {
    std::vector<Label> set;
    for (const Label& label : from_.labels(original)) set.push_back({name(label.key), name(label.value)});
    label_sets_[original] = into_.labels(std::move(set));
  }
  return label_sets_[original];
}

Record Translator::fields(const Record& original) {
  Record record = original;
  for (const auto& field : kTextFields) record.*field.member = name(original.*field.member);
  record.labels = labels(original.labels);
  record.context = labels(original.context);
  std::vector<JobStep> steps;
  for (const JobStep& step : from_.steps(original)) steps.push_back({name(step.name), step.outcome, step.duration_s});
  record.steps = into_.steps(steps);
  record.order = 0;
  return record;
}

std::vector<Result> Translator::results(const Record& original) {
  std::vector<Result> tries;
  for (const Result& result : from_.results(original)) {
    tries.push_back(
        {test(result.test), result.outcome, name(result.message), result.duration_s, name(result.location)});
  }
  std::ranges::stable_sort(tries, {}, &Result::test);
  return tries;
}

const Translator::Roster& Translator::roster(const Record& original) {
  Roster& roster = rosters_[original.roster];
  if (roster.id != kNone) return roster;
  const Array<TestId> listed = from_.roster(original);
  std::vector<std::pair<TestId, uint32_t>> placed;
  placed.reserve(listed.size());
  for (uint32_t position = 0; position < listed.size(); ++position)
    placed.emplace_back(test(listed[position]), position);
  std::ranges::sort(placed);
  std::vector<TestId> tests;
  for (const auto& [id, origin] : placed) {
    if (!tests.empty() && tests.back() == id) continue;
    tests.push_back(id);
    roster.origins.push_back(origin);
  }
  roster.id = into_.roster(tests);
  return roster;
}

std::vector<TestId> Translator::run_order(const Record& original) {
  std::vector<TestId> tests;
  tests.reserve(from_.run_order(original).size());
  for (const TestId each : from_.run_order(original)) tests.push_back(test(each));
  return tests;
}

uint32_t Translator::order(const Record& original, uint32_t roster) {
  if (!original.order) return 0;
  const auto [known, is_new] = orders_.try_emplace({original.order, original.roster});
  if (!is_new) return known->second;
  const std::vector<TestId> tests = run_order(original);
  std::vector<TestId> sorted = tests;
  std::ranges::sort(sorted);
  Record listed{};
  listed.roster = roster;
  if (std::ranges::equal(sorted, into_.table().roster(listed))) known->second = into_.order(tests);
  return known->second;
}

void Translator::add(Record fields, const Record& original) {
  const Roster& listed = roster(original);
  std::vector<float> durations;
  if (const Array<float> known = from_.durations(original); !known.empty()) {
    durations.reserve(listed.origins.size());
    for (const uint32_t origin : listed.origins) durations.push_back(known[origin]);
  }
  fields.roster = listed.id;
  fields.order = order(original, listed.id);
  into_.add_compact(fields, results(original), durations);
}

}  // namespace flakecast::model
