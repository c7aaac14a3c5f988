#include "assembler.hpp"

#include <algorithm>
#include <flakecast/text.hpp>

namespace flakecast::records {
namespace {

constexpr size_t kBatchRecords = 2'000;

bool tells_its_run(const Record& record) { return record.run_id || record.run_number || time_of(record); }

}  // namespace

Assembler::Assembler(const Input& input, const Host& host, DateOrder order)
    : host_(host), dates_(order), file_hash_(stable_hash(input.head()).substr(0, 10)) {}

bool Assembler::add(const Row& row, std::span<const Result> tests, TableBuilder& batch) {
  if (row.names_test()) {
    if (!tests.empty()) throw Error("it has both a test and a list of tests");
    return add_flat(row);
  }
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
  batch.add(*record, tests);
  if (batch.size() >= kBatchRecords) host_.emit(std::exchange(batch, {}));
  return true;
}

bool Assembler::add_flat(const Row& row) {
  const std::scoped_lock lock(mutex_);
  const Try test = read_try(row, flat_.names());
  if (!repeats_last_record(row)) {
    std::optional<Record> record = read_record(row, dates_, flat_.names());
    if (!record) return false;
    if (tells_its_run(*record)) {
      remember_cells(row);
    } else {
      if (!dates_.settled()) return false;
      number_run(*record, &test, flat_.names());
      last_.columns = nullptr;
    }
    last_.index = flat_.record_for(*record);
    last_.time = time_of(*record);
  }
  flat_.add(last_.index, test, last_.time);
  return true;
}

bool Assembler::repeats_last_record(const Row& row) const {
  const auto same = [&](const auto& cell) { return row.cells[cell.first] == cell.second; };
  return last_.columns == &row.columns && std::ranges::all_of(last_.cells, same);
}

void Assembler::remember_cells(const Row& row) {
  last_.columns = &row.columns;
  last_.cells.clear();
  for (const Column& column : row.columns.all()) {
    if (!is_about_test(row.columns, column)) last_.cells.emplace_back(column.cell, row.cells[column.cell]);
  }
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
