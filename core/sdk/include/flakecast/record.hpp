// The vocabulary of records: their types, outcomes and fields.
#pragma once

#include <flakecast/abi.h>

#include <array>
#include <optional>
#include <string_view>

namespace flakecast {

using Name = fc_name;
using Time = fc_time;
using Outcome = fc_outcome;
using Label = fc_label;
using Test = fc_test;
using Result = fc_result;
using JobStep = fc_step;
using Record = fc_record;
using RecordId = uint32_t;
using TestId = uint32_t;

inline constexpr uint32_t kNone = FC_NONE;

namespace outcome {
inline constexpr Outcome unknown = FC_UNKNOWN, pass = FC_PASS, fail = FC_FAIL, cancelled = FC_CANCELLED,
                         skipped = FC_SKIPPED, queued = FC_QUEUED, running = FC_RUNNING;
}

/// The word for a job's outcome in the records format.
std::string_view to_string(Outcome outcome);

/// Reads an outcome as CI systems and test runners spell it, in any letter case. Empty text is `unknown`.
std::optional<Outcome> parse_outcome(std::string_view word);

inline bool is_red(const Record& record) {
  return record.outcome == outcome::fail || record.outcome == outcome::cancelled;
}

/// True if the job ran to a result of its own: a pass or a failure.
inline bool is_decided(const Record& record) {
  return record.outcome == outcome::pass || record.outcome == outcome::fail;
}

/// The latest moment that the record knows of, by which records are ordered; 0 if it knows none.
inline Time time_of(const Record& record) {
  for (const Time time : {record.finished_at, record.started_at, record.queued_at}) {
    if (time) return time;
  }
  return record.run_created_at;
}

/// When the job first needed a machine: its start, or when it was queued if it never had a runner.
inline Time needed_at(const Record& record) {
  const Time start = record.runner || !record.queued_at ? record.started_at : record.queued_at;
  return start && start < time_of(record) ? start : time_of(record);
}

/// How long the job ran, in seconds; 0 if that is unknown.
inline double duration_of(const Record& record) {
  if (record.duration_s > 0) return record.duration_s;
  return record.started_at && record.finished_at > record.started_at ? record.finished_at - record.started_at : 0;
}

/// A member of Record, with its key in the records format.
template <class T>
struct Field {
  std::string_view key;
  T Record::* member;
};

inline constexpr auto kTextFields = std::to_array<Field<Name>>({
    {"repo", &Record::repo},       {"workflow", &Record::workflow},
    {"run_id", &Record::run_id},   {"job", &Record::job},
    {"job_id", &Record::job_id},   {"event", &Record::event},
    {"branch", &Record::branch},   {"base_branch", &Record::base_branch},
    {"commit", &Record::commit},   {"base_commit", &Record::base_commit},
    {"tree", &Record::tree},       {"pool", &Record::pool},
    {"runner", &Record::runner},   {"component", &Record::component},
    {"actor", &Record::actor},     {"step", &Record::step},
    {"message", &Record::message}, {"url", &Record::url},
    {"shard", &Record::shard},     {"log_excerpt", &Record::log_excerpt},
    {"log_url", &Record::log_url},
});

inline constexpr auto kNumberFields = std::to_array<Field<int64_t>>({
    {"pr", &Record::pr},
    {"run_number", &Record::run_number},
});

inline constexpr auto kTimeFields = std::to_array<Field<Time>>({
    {"run_created_at", &Record::run_created_at},
    {"queued_at", &Record::queued_at},
    {"started_at", &Record::started_at},
    {"finished_at", &Record::finished_at},
});

}  // namespace flakecast
