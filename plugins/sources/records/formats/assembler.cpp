#include "assembler.hpp"

#include <algorithm>
#include <flakecast/text.hpp>
#include <flakecast/threads.hpp>

namespace flakecast::records {
namespace {

constexpr size_t kBatchRecords = 2'000;

bool tells_its_run(const Record& record) { return record.run_id || record.run_number || time_of(record); }

/// Beyond a few threads, reading the file is what takes the time.
unsigned threads_for(const Input& input) {
  constexpr unsigned kMostThreads = 8;
  return input.head().size() < (64 << 10) ? 1 : std::min(usable_cores(), kMostThreads);
}

bool repeats_record(const Row& row, const Assembler::ThreadState::LastRecord& last) {
  const auto same = [&](const auto& cell) { return row.cells[cell.first] == cell.second; };
  return last.columns == &row.columns && std::ranges::all_of(last.cells, same);
}

void remember_cells(const Row& row, Assembler::ThreadState::LastRecord& last) {
  last.columns = &row.columns;
  last.cells.clear();
  for (const Column& column : row.columns.about_job()) last.cells.emplace_back(column.cell, row.cells[column.cell]);
}

}  // namespace

Assembler::Assembler(const Input& input, const Host& host, DateOrder order)
    : host_(host),
      dates_(order),
      thread_states_(threads_for(input)),
      file_hash_(stable_hash(input.head()).substr(0, 10)) {}

bool Assembler::add(const Row& row, std::span<const Result> tests, ThreadState& thread_state,
                    std::span<const JobStep> steps) {
  if (row.names_test()) {
    if (!tests.empty()) throw Error("it has both a test and a list of tests");
    return add_flat(row, thread_state);
  }
  TableBuilder& batch = thread_state.batch;
  if (!row.cell(Meaning::test_outcome).empty()) throw Error("it has the outcome of a test, but not its name");
  std::optional<Record> record = read_record(row, dates_, batch);
  if (!record) return false;
  if (!tells_its_run(*record)) {
    if (!record->job && !record->workflow && !record->commit && tests.empty()) {
      throw Error("it is no record: it names no run, job, test or time");
    }
    if (!dates_.settled()) return false;
    number_run(*record, nullptr, batch);
  }
  if (!record->outcome && row.cell(Meaning::outcome).empty()) record->outcome = outcome_from_tests(tests);
  if (!record->outcome && !record->job) record->outcome = record->run_outcome;
  record->steps = batch.steps(steps);
  batch.add_in_order(*record, tests);
  if (batch.size() >= kBatchRecords) host_.emit(std::exchange(batch, {}));
  return true;
}

bool Assembler::add_flat(const Row& row, ThreadState& thread_state) {
  auto& [batch, flat, last] = thread_state;
  const Try test = read_try(row, flat.names());
  if (!repeats_record(row, last)) {
    std::optional<Record> record = read_record(row, dates_, flat.names());
    if (!record) return false;
    if (tells_its_run(*record)) {
      remember_cells(row, last);
    } else {
      if (!dates_.settled()) return false;
      number_run(*record, &test, flat.names());
      last.columns = nullptr;
    }
    last.index = flat.record_for(*record);
    last.time = time_of(*record);
  }
  flat.add(last.index, test, last.time);
  return true;
}

void Assembler::finish() {
  FlatRows& flat = thread_states_.front().flat;
  for (ThreadState& thread_state : thread_states_) {
    host_.emit(thread_state.batch);
    if (&thread_state.flat != &flat) flat.take(std::move(thread_state.flat));
  }
  host_.emit(flat.finish());
}

void Assembler::number_run(Record& record, const Try* test, TableBuilder& names) {
  std::string run = std::to_string(record.pr);
  for (const Name name : {record.repo, record.workflow, record.component, record.branch, record.commit, record.tree}) {
    run += fmt::format("\n{}", names.text(name));
  }
  std::string subject = fmt::format("{}\n{}\n{}", run, names.text(record.job), record.attempt);
  if (test) subject += fmt::format("\n{} {}", test->result.test, test->number);
  const size_t number = numbered_runs_.try_emplace({run, occurrences_[subject]++}, numbered_runs_.size()).first->second;
  record.run_id = names.name(fmt::format("{}-{}", file_hash_, number + 1));
}

}  // namespace flakecast::records
