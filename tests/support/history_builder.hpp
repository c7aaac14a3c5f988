// Small histories for unit tests, written in a few lines.
#pragma once

#include <flakecast/time.hpp>
#include <string>
#include <vector>

#include "history/relations.hpp"
#include "model/collector.hpp"

namespace flakecast {

struct GivenJob {
  int run = 0;  ///< also gives its commit, and the hour in which it ran
  std::string job = "test";
  Outcome outcome = outcome::pass;
  std::vector<std::string> passing{};
  std::vector<std::string> failing{};
  uint32_t attempt = 1;
  int pr = 0;  ///< 0 for a push to main
  std::string workflow = "ci";
  std::string runner{};
  std::string shard{};
  std::string repo = "acme/app";
  std::string pool{};
};

/// Jobs of one run finish a minute apart, in the order in which they are given.
inline TableBuilder table_of(const std::vector<GivenJob>& jobs) {
  constexpr Time kStart = 1'770'000'000;
  TableBuilder batch;
  std::map<int, int> finished;
  for (const GivenJob& given : jobs) {
    Record record{};
    record.repo = batch.name(given.repo);
    record.pool = batch.name(given.pool);
    record.workflow = batch.name(given.workflow);
    record.run_id = batch.name(std::to_string(given.run));
    record.commit = batch.name("c" + std::to_string(given.run));
    record.job = batch.name(given.job);
    record.event = batch.name(given.pr ? "pull_request" : "push");
    record.branch = batch.name(given.pr ? "topic" : "main");
    record.runner = batch.name(given.runner);
    record.shard = batch.name(given.shard);
    record.pr = given.pr;
    record.attempt = given.attempt;
    record.outcome = given.failing.empty() ? given.outcome : outcome::fail;
    record.run_created_at = kStart + given.run * kHour;
    record.finished_at = record.run_created_at + (10 + finished[given.run]++) * kMinute;
    std::vector<Result> results;
    results.reserve(given.passing.size() + given.failing.size());
    for (const std::string& test : given.passing) results.push_back({batch.test(test), outcome::pass, 0, 0});
    for (const std::string& test : given.failing) results.push_back({batch.test(test), outcome::fail, 0, 0});
    batch.add(record, results);
  }
  model::Collector collector;
  collector.add(batch.table());
  return collector.finish();
}

/// The history of those jobs, with no verdicts.
struct GivenHistory {
  explicit GivenHistory(const std::vector<GivenJob>& jobs, history::Mode mode = history::Mode::hindsight)
      : records(table_of(jobs)),
        table(records.table()),
        relations(history::relate(table, {"", mode})),
        history(relations.view(table.raw())) {}
  GivenHistory(const GivenHistory&) = delete;
  GivenHistory& operator=(const GivenHistory&) = delete;

  TestId test(std::string_view name) const {
    const Array<Test> tests = table.tests();
    return std::ranges::find(tests, table.find_name(name), &Test::name) - tests.begin();
  }
  RecordId last() const { return table.records().size() - 1; }

  TableBuilder records;
  Table table;
  history::Relations relations;
  History history;
};

}  // namespace flakecast
