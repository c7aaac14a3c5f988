#include "event_reader.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <flakecast/text.hpp>

#include "job_list.hpp"

namespace flakecast::events {

void EventReader::add(uint64_t line, Json event) try {
  const std::optional<Record> run = read_run(event);
  if (!run) {
    waiting_.emplace_back(line, std::move(event));
    return;
  }
  std::vector<Record> jobs = read_jobs(line, event, *run, "jobs", outcome::unknown);
  std::ranges::copy(read_jobs(line, event, *run, "failed", outcome::fail), std::back_inserter(jobs));
  for (const Record& job : jobs) batch_.add(job);
  // A failure is counted once: on the jobs that failed if any is named, and otherwise on the run.
  if (run->outcome != outcome::fail || std::ranges::count(jobs, outcome::fail, &Record::outcome) == 0) batch_.add(*run);
} catch (const Error& error) {
  host_.problem(line, error.what());
}

void EventReader::add_row(const std::vector<std::string>& columns, const CsvRow& row) {
  if (!row.fault.empty()) {
    host_.problem(row.line, row.fault);
    return;
  }
  Json event = Json::object();
  for (size_t index = 0; index < columns.size(); ++index) {
    if (!is_absent(row.cells[index])) event[columns[index]] = row.cells[index];
  }
  add(row.line, std::move(event));
}

void EventReader::finish() {
  dates_.settle();
  for (auto& [line, event] : std::exchange(waiting_, {})) add(line, std::move(event));
  host_.emit(batch_);
}

std::optional<Record> EventReader::read_run(const Json& event) {
  const auto read_date = [this](std::string_view text) { return dates_.read(text); };
  const std::optional<Time> started = parsed(event, "started_at", read_date);
  const std::optional<Time> finished = parsed(event, "finished_at", read_date);
  if (!started || !finished) return std::nullopt;

  const std::string mode = to_lower(settings_.fields.text(event, "mode"));
  const std::string platform = to_lower(settings_.fields.text(event, "platform"));
  Record run{};
  read_identity(event, run);
  run.repo = batch_.name(settings_.repo);
  run.component = name(event, "component");
  // One run may report several components and platforms, whose records must not be taken for copies.
  run.job_id = batch_.name(fmt::format("{}/{}", batch_.text(run.component), platform));
  run.event = batch_.name(mode == "pr" ? "pull_request" : mode);
  run.base_branch = name(event, "base_branch");
  run.commit = name(event, "commit");
  run.tree = name(event, "tree");
  run.actor = name(event, "actor");
  run.url = name(event, "url");
  run.pr = parsed(event, "pr", parse_count);
  run.publishes = meant_to_ship(event, mode);
  run.run_created_at = *started;
  run.finished_at = *finished;
  run.outcome = run.run_outcome = parsed(event, "result", parse_outcome_cell);
  run.labels = batch_.labels({{batch_.name("platform"), batch_.name(platform)}});
  run.context = batch_.labels({{batch_.name("mode"), batch_.name(mode)},
                               {batch_.name("builder_rev"), name(event, "builder_rev")},
                               {batch_.name("builder_date"), name(event, "builder_date")}});
  return run;
}

void EventReader::read_identity(const Json& event, Record& run) {
  static const RE2 run_and_attempt(R"((?:^|[/\\])(\d+)-(\d{1,6})-[^/\\]*\.json(?:\.gz)?$)");
  const std::string path = settings_.fields.text(event, "path");
  std::string id_in_path;
  uint32_t attempt_in_path = 0;
  RE2::PartialMatch(path.empty() ? file_name_ : path, run_and_attempt, &id_in_path, &attempt_in_path);

  // A spreadsheet rounds a long id, but leaves the path alone.
  const bool rounded = settings_.fields.text(event, "run_id").find('+') != std::string::npos && !id_in_path.empty();
  const std::string id = rounded ? "" : parsed(event, "run_id", parse_id);
  if (id.empty() && id_in_path.empty())
    throw Error("it is no event: it has neither a run_id nor a path that holds one");
  run.run_id = batch_.name(id.empty() ? id_in_path : id);
  run.attempt = std::min<int64_t>(parsed(event, "attempt", parse_count), INT32_MAX);
  if (!run.attempt && batch_.text(run.run_id) == id_in_path) run.attempt = attempt_in_path;
}

bool EventReader::meant_to_ship(const Json& event, std::string_view mode) const {
  const FieldMap& fields = settings_.fields;
  if (fields.find(event, "publishes")) return parsed(event, "publishes", parse_flag);
  const bool uploads = !fields.find(event, "upload") || parsed(event, "upload", parse_flag);
  const std::string prefix = fields.text(event, "upload_prefix");
  const bool official = settings_.release_prefix.empty() || prefix.empty() || prefix == settings_.release_prefix;
  return mode == "release" && uploads && official;
}

std::vector<Record> EventReader::read_jobs(uint64_t line, const Json& event, const Record& run, std::string_view field,
                                           Outcome usual) {
  const Json* value = settings_.fields.find(event, field);
  if (!value) return {};
  if (value->is_object()) throw Error("{}: it must be a list of jobs", field);
  const JobList in_cell = value->is_array() ? JobList{} : parsed(event, field, parse_job_list);
  std::vector<Record> jobs;
  for (const Json& entry : value->is_array() ? *value : in_cell.jobs) {
    if (const Record job = read_job(entry, run, usual); job.job) {
      jobs.push_back(job);
    } else if (!in_cell.cut_off) {
      host_.problem(line, fmt::format("{}: a job has no name", field));
    }
  }
  if (in_cell.cut_off) {
    host_.note(line, fmt::format("the cell \"{}\" of run {} was cut off: {} could be read, and there may be more",
                                 field, batch_.text(run.run_id), counted(jobs.size(), "job")));
  }
  return jobs;
}

Record EventReader::read_job(const Json& entry, const Record& run, Outcome usual) {
  Record job = run;
  job.job = entry.is_string() ? batch_.name(entry.get<std::string>()) : name(entry, "job_name");
  if (const Name id = batch_.name(parsed(entry, "job_id", parse_id))) job.job_id = id;
  job.step = name(entry, "job_step");
  job.duration_s = parsed(entry, "job_duration_s", [](std::string_view text) { return parse_seconds(text); });
  job.outcome = parsed(entry, "job_result", parse_outcome_cell);
  if (!job.outcome) job.outcome = usual;
  std::vector<Label> context{{batch_.name("backend"), name(entry, "job_backend")},
                             {batch_.name("arch"), name(entry, "job_arch")}};
  std::ranges::copy(batch_.table().labels(run.context), std::back_inserter(context));
  job.context = batch_.labels(std::move(context));
  return job;
}

}  // namespace flakecast::events
