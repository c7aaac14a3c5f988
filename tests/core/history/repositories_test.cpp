#include "history/repositories.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <random>

#include "history_builder.hpp"

namespace flakecast::history {
namespace {

/// All that the relations say of each record, without the numbers that only tell groups apart.
std::vector<std::string> relations_as_lines(const History& history) {
  std::vector<std::string> lines;
  for (RecordId id = 0; id < history.records().size(); ++id) {
    const Links& links = history.links(id);
    const Series& series = history.series_of(id);
    const Job& job = history.job_of(id);
    std::string& line = lines.emplace_back(fmt::format(
        "{} {} {} {} {} {}; {} {} {}; {} {} {} {} {}; {}", links.series, links.run, links.revision, links.sequence,
        links.verdict, links.job_run, series.first, series.predecessor, series.renamed_at, job.first, job.predecessor,
        job.renamed_at, job.runs.first, job.runs.count, history.sequence_of(id).series));
    for (const Array<RecordId> group :
         {history.records_of(series), history.records_of(history.run_of(id)),
          history.records_of(history.revision_of(id)), history.records_of(history.sequence_of(id)),
          history.records_of(history.job_run_of(id))})
      line += fmt::format("; {}", fmt::join(group, " "));
    for (const TestId test : history.roster(history.record(id)))
      line += history.test_title(history.original_of(id, test));
  }
  return lines;
}

/// With shards, retries, green whole runs, and jobs and tests that are renamed.
std::vector<GivenJob> jobs_of_three_repositories(unsigned seed) {
  std::mt19937 luck(seed);
  std::vector<GivenJob> jobs;
  for (int run = 1; run < 120; ++run) {
    GivenJob job{.run = run, .pr = luck() % 3 ? 0 : 1 + run / 20, .repo = fmt::format("acme/{}", luck() % 3)};
    const std::vector<std::string> names{run < 60 ? "lint" : "ci / lint", "unit (1/2)", "unit (2/2)"};
    for (const std::string& name : luck() % 8 ? names : std::vector<std::string>{""}) {
      job.job = name;
      job.passing = {name + "::stays", name + (run < 80 ? "/old.py::test_moves" : "/new.py::test_moves")};
      for (job.attempt = 1; job.attempt == 1 || job.outcome == outcome::fail; ++job.attempt) {
        job.outcome = luck() % 6 ? outcome::pass : outcome::fail;
        jobs.push_back(job);
      }
    }
  }
  return jobs;
}

TEST(RepositoryHistory, IsTheHistoryOfItsRecordsAlone) {
  for (unsigned seed = 0; seed < 6; ++seed) {
    const Mode mode = seed % 2 ? Mode::blind : Mode::hindsight;
    const std::vector<GivenJob> jobs = jobs_of_three_repositories(seed);
    const GivenHistory whole(jobs, mode);
    const std::vector<std::vector<RecordId>> repositories = records_by_repository(whole.table);
    ASSERT_EQ(repositories.size(), 3);
    for (const std::vector<RecordId>& records : repositories) {
      const std::string_view repo = whole.table.text(whole.table.record(records.front()).repo);
      std::vector<GivenJob> own = jobs;
      std::erase_if(own, [&](const GivenJob& job) { return job.repo != repo; });
      EXPECT_EQ(relations_as_lines(RepositoryHistory(whole.history, records).history()),
                relations_as_lines(GivenHistory(own, mode).history));
    }
  }
}

}  // namespace
}  // namespace flakecast::history
