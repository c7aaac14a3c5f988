#include "engine/triaging.hpp"

#include <algorithm>
#include <flakecast/text.hpp>

#include "engine/analysing.hpp"
#include "engine/reading.hpp"
#include "inputs/walk.hpp"
#include "model/collector.hpp"
#include "rules/rule_files.hpp"

namespace flakecast::engine {
namespace {

LogReader reader_for(const Task& task) {
  std::vector<std::filesystem::path> files;
  for (const auto& path : task.config().rules) {
    std::ranges::copy_if(rules::rule_files_at(path), std::back_inserter(files),
                         [](const auto& file) { return config::YamlNode::load(file).find("logs").has_value(); });
  }
  return LogReader(files);
}

/// Logs hold a few stray bytes.
bool is_text(std::string_view head) {
  const auto is_control = [](unsigned char c) { return c < '\a'; };
  return std::ranges::count_if(head, is_control) <= 4 + std::ssize(head) / 100;
}

void visit_logs(Task& task, const std::string& input, const std::function<void(inputs::InputFile&)>& visit) {
  bool any = false;
  const auto report = [&](const std::string& name, const std::string& reason) { task.add_problem({name, 0, reason}); };
  const auto read = [&](inputs::InputFile& file, bool named) {
    if (!named && !has_log_framing(file.head()) && !file.name().ends_with(".log")) return;
    const bool is_empty = trim(file.head()).empty() && file.damage().empty();
    if (is_empty || !is_text(file.head())) {
      if (named) report(file.name(), is_empty ? "it is empty" : "it is not text, so it is no log");
      return;
    }
    any = true;
    visit(file);
    if (!file.damage().empty()) report(file.name(), file.damage());
  };
  inputs::walk_input(input, {.file = read, .passed_over = [] {}, .problem = report});
  if (!any) throw Error("{}: no log could be read", input == "-" ? "standard input" : input);
}

/// What comes before any damage is still read.
ReadBytes undamaged_part(inputs::InputFile& file) {
  return [read = file.reader()](char* buffer, size_t capacity) -> size_t {
    try {
      return read(buffer, capacity);
    } catch (const Error&) {
      return 0;
    }
  };
}

LineHashes passing_lines(Task& task, const LogReader& reader, const TriageRequest& request) {
  LineHashes hashes;
  for (const std::string& input : request.passing)
    visit_logs(task, input, [&](inputs::InputFile& file) { hashes.merge(reader.hashes_of(undamaged_part(file))); });
  return hashes;
}

/// GitHub's zip has a file for each job, and may have one for each step as well, which adds only the step's name.
std::vector<JobLog> read_jobs(Task& task, const TriageRequest& request) {
  const LogReader reader = reader_for(task);
  const LineHashes passing = passing_lines(task, reader, request);
  if (std::string_view text = request.text; !text.empty()) {
    const auto read = [&text](char* buffer, size_t capacity) {
      const size_t count = text.copy(buffer, capacity);
      text.remove_prefix(count);
      return count;
    };
    return reader.read(read, passing);
  }
  std::vector<JobLog> jobs;
  std::map<std::string, JobLog> failed_steps;
  visit_logs(task, request.log, [&](inputs::InputFile& file) {
    const LogFileName name = file.raw().named ? LogFileName() : parse_log_file_name(file.name(), file.head());
    for (JobLog& job : reader.read(undamaged_part(file), passing)) {
      if (job.job.empty() && !file.raw().named) job.job = name.job.empty() ? file.name() : name.job;
      if (name.step.empty()) {
        jobs.push_back(std::move(job));
      } else if (job.outcome == outcome::fail) {
        job.step = name.step;
        failed_steps.emplace(name.job, std::move(job));
      }
    }
  });
  for (auto& [name, step] : failed_steps) {
    const auto whole = std::ranges::find(jobs, name, &JobLog::job);
    (whole == jobs.end() ? jobs.emplace_back(step) : *whole).step = step.step;
  }
  if (jobs.empty()) throw Error("{}: it holds no log of a whole job, and no step that failed", request.log);
  return jobs;
}

analysis::Analysis judge_alone(Task& task, const JobLog& log) {
  TableBuilder batch;
  Record record{};
  record.run_id = batch.name("log");
  record.job = batch.name("job");
  // Whoever asks about a log that does not say how it ended has seen it fail.
  record.outcome = log.outcome == outcome::unknown ? outcome::fail : log.outcome;
  add_log_record(log, record, batch);
  model::Collector alone;
  alone.add(batch.table());
  return judge(task, alone.finish(), history::Mode::blind, {.marks = false});
}

}  // namespace

std::vector<JobLog> read_logs(Task& task, const TriageRequest& request) {
  std::vector<JobLog> logs = read_jobs(task, request);
  std::ranges::stable_sort(logs, std::greater(), [](const JobLog& log) {
    return std::tuple(log.outcome == outcome::fail, !log.lines.empty(), !log.tests.empty());
  });
  const auto is_plain = [](const JobLog& log) {
    return log.outcome != outcome::fail && log.lines.empty() && log.tests.empty();
  };
  logs.erase(std::remove_if(logs.begin() + 1, logs.end(), is_plain), logs.end());
  return logs;
}

TriageResult triage_logs(Task& task, std::vector<JobLog> logs) {
  TriageResult result;
  const store::StoreOptions store = store_options(task.settings(), task.config().store, store::Access::read);
  if (task.has_store() && !store::store_exists(store)) {
    task.add_note(
        fmt::format("the store {} does not exist, so earlier failures are not compared", store::store_name(store)));
  } else if (task.has_store()) {
    model::Collector stored;
    result.stored = judge(task, with_window(task, stored), history::Mode::blind);
  }
  for (JobLog& log : logs) {
    const analysis::Analysis alone = judge_alone(task, log);
    result.jobs.push_back(advice::triage(std::move(log), alone, result.stored ? &*result.stored : nullptr));
  }
  return result;
}

std::string log_features(Task& task, const TriageRequest& request) {
  const LogReader reader = reader_for(task);
  const LineHashes passing = passing_lines(task, reader, request);
  std::string table;
  visit_logs(task, request.log,
             [&](inputs::InputFile& file) { table = reader.features_of(undamaged_part(file), passing); });
  return table;
}

}  // namespace flakecast::engine
