#include "job_details.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <flakecast/masking.hpp>
#include <flakecast/text.hpp>

namespace flakecast::crawling {
namespace {

constexpr size_t kMostMessageLines = 30;
constexpr size_t kLongestMessageLine = 1000;

/// The log speaks only where no report does, since its test may have another name there.
void add_logged_tests(const Json& job, std::vector<Result>& results, TableBuilder& batch) {
  const bool has_report = !results.empty();
  const bool report_fails = std::ranges::count(results, outcome::fail, &Result::outcome) > 0;
  for (const Json& entry : at(job, "logged_tests")) {
    const LoggedTest test{entry.at(0), entry.at(1), entry.at(2), entry.at(3), entry.at(4)};
    const std::vector<Result> tries = results_of({test}, batch);
    const auto is_same = [&](const Result& result) { return result.test == tries.front().test; };
    const auto reported = std::ranges::find_if(results, is_same);
    if (!test.passed ? !report_fails : !has_report) {
      std::ranges::copy(tries, std::back_inserter(results));
    } else if (test.passed && std::ranges::count_if(results, is_same) == 1 && reported->outcome == outcome::pass) {
      results.insert(reported, tries.begin(), tries.end() - 1);  // many reports leave out the tries that failed
    }
  }
}

std::vector<Result> results_of_job(const Json& job, TableBuilder& batch) {
  std::vector<Result> results;
  reports::JobResults gathered;
  for (const auto& [path, tests] : at(job, "reports").items()) {
    reports::Report report;
    for (const Json& test : tests) {
      reports::TestCase& read = report.tests.emplace_back(reports::TestCase{test.at(0), test.at(1), test.at(2)});
      for (const Json& attempt : test.at(3))
        read.tries.push_back({attempt.at(0), attempt.at(1), attempt.at(2), attempt.size() > 3 ? attempt.at(3) : ""});
    }
    std::ranges::copy(gathered.add(report, path, batch), std::back_inserter(results));
  }
  add_logged_tests(job, results, batch);
  return results;
}

}  // namespace

void put_message_line(std::string_view text, Json& job) {
  const std::string line = shorten(mask_tokens(std::string(trim(text))), kLongestMessageLine);
  const std::string message = text_at(job, "message");
  const std::vector<std::string_view> lines = split(message, '\n');
  if (line.empty() || lines.size() >= kMostMessageLines || std::ranges::find(lines, line) != lines.end()) return;
  job["message"] = message.empty() ? line : mask_tokens(fmt::format("{}\n{}", message, line));
}

void put_log(const JobLog& log, Json& job) {
  for (const std::string_view line : split(log.message, '\n')) put_message_line(line, job);
  for (const LoggedTest& test : log.tests)
    job["logged_tests"].push_back({test.name, test.variant, test.message, test.failed_tries, test.passed});
  if (!log.report_hint.empty()) job["report_hint"] = log.report_hint;
  if (log.lines.empty()) return;
  job["log_excerpt"] = excerpt_of(log.lines);
  job["line_in_step"] = std::max<uint64_t>(log.lines.front().number_in_step, 1);
}

void put_report(const reports::Report& report, const std::string& path, Json& job) {
  for (const std::string_view line : split(report.failure, '\n')) put_message_line(line, job);
  for (const auto& [key, value] : report.context) job["report_context"].emplace(key, value);
  Json& tests = job["reports"][path] = Json::array();
  for (const reports::TestCase& test : report.tests) {
    Json tries = Json::array();
    for (const reports::Try& attempt : test.tries)
      tries.push_back({attempt.outcome, mask_tokens(attempt.message), attempt.seconds, mask_tokens(attempt.location)});
    tests.push_back({test.name, test.variant, test.file, std::move(tries)});
  }
}

void add_job_record(Record record, const Json& job, TableBuilder& batch) {
  record.message = batch.name(text_at(job, "message"));
  record.log_excerpt = batch.name(text_at(job, "log_excerpt"));
  if (job.contains("report_context"))
    reports::add_context(job["report_context"].get<reports::Context>(), record, batch);
  batch.add_in_order(record, results_of_job(job, batch));
}

std::string platform_of(const std::string& pool) {
  static const RE2 system(R"((?:^|[^a-z])(?:(ubuntu|linux)|(macos|mac|osx)|(windows|win))(?:$|[^a-z]))");
  std::array<std::string, 3> found;
  if (!RE2::PartialMatch(to_lower(pool), system, found.data(), &found[1], &found[2])) return {};
  return !found[0].empty() ? "linux" : !found[1].empty() ? "mac" : "windows";
}

std::string pool_of(const Json& labels) {
  std::vector<std::string> names;
  for (const Json& label : labels) names.push_back(label.get<std::string>());
  return fmt::to_string(fmt::join(names, ","));
}

}  // namespace flakecast::crawling
