#include "store/record_body.hpp"

#include <algorithm>

#include "model/wire.hpp"

namespace flakecast::store {
namespace {

// The order on disk. It is spelled out here so that a change to Record cannot change the format.
constexpr std::array kStoredTexts{&Record::workflow, &Record::event,       &Record::branch, &Record::base_branch,
                                  &Record::commit,   &Record::base_commit, &Record::tree,   &Record::pool,
                                  &Record::runner,   &Record::component,   &Record::actor,  &Record::step,
                                  &Record::message,  &Record::url};
constexpr std::array kStoredNumbers{&Record::pr,        &Record::run_number, &Record::run_created_at,
                                    &Record::queued_at, &Record::started_at, &Record::finished_at};
constexpr std::array kStoredOutcomes{&Record::outcome, &Record::run_outcome};
constexpr std::array kStoredLabelSets{&Record::labels, &Record::context};

constexpr size_t kIdentityTexts = 4;
/// These come last, and only as far as the last one that is not empty.
constexpr std::array kTrailingTexts{&Record::shard, &Record::log_excerpt, &Record::log_url};
static_assert(kStoredTexts.size() + kIdentityTexts + kTrailingTexts.size() == kTextFields.size() &&
                  kStoredNumbers.size() == kNumberFields.size() + kTimeFields.size(),
              "a new field of Record needs a new version of the encoding");

Outcome read_outcome(model::WireReader& in) { return static_cast<Outcome>(in.below(outcome::running + 1)); }

void write_results(model::WireWriter& out, const Table& table, const Record& record) {
  const Array<TestId> roster = table.roster(record);
  const auto is_listed = [&](const Result& result) { return std::ranges::binary_search(roster, result.test); };
  out.number(std::ranges::count_if(table.results(record), is_listed));
  for (const Result& result : table.results(record)) {
    if (!is_listed(result)) continue;
    out.number(std::ranges::lower_bound(roster, result.test) - roster.begin());
    out.number(result.outcome);
    out.text(table.text(result.message));
    out.real(result.duration_s);
  }
}

bool has_locations(const Table& table, const Record& record) {
  return std::ranges::any_of(table.results(record), &Result::location);
}

void write_steps_and_locations(model::WireWriter& out, const Table& table, const Record& record) {
  out.number(record.steps.count);
  for (const JobStep& step : table.steps(record)) {
    out.text(table.text(step.name));
    out.number(step.outcome);
    out.real(step.duration_s);
  }
  for (const Result& result : table.results(record)) {
    if (result.outcome == outcome::fail && std::ranges::binary_search(table.roster(record), result.test))
      out.text(table.text(result.location));
  }
}

void read_steps_and_locations(model::WireReader& in, Record& record, std::vector<Result>& results, TableBuilder& into) {
  std::vector<JobStep> steps(in.count());
  for (JobStep& step : steps) step = {into.name(in.text()), read_outcome(in), in.real32()};
  record.steps = into.steps(steps);
  for (Result& result : results) {
    if (result.outcome == outcome::fail) result.location = into.name(in.text());
  }
}

}  // namespace

std::string encode_record_body(const Table& table, const Record& record) {
  model::WireWriter out;
  for (const auto member : kStoredTexts) out.text(table.text(record.*member));
  for (const auto member : kStoredNumbers) out.number(record.*member);
  for (const auto member : kStoredOutcomes) out.number(record.*member);
  out.number(record.publishes);
  out.real(record.duration_s);
  for (const auto member : kStoredLabelSets) {
    out.number(table.labels(record.*member).size());
    for (const Label& label : table.labels(record.*member)) {
      out.text(table.text(label.key));
      out.text(table.text(label.value));
    }
  }
  write_results(out, table, record);
  out.number(table.durations(record).size());
  for (const float seconds : table.durations(record)) out.real(seconds);
  std::span<Name Record::* const> trailing = kTrailingTexts;
  const bool has_more = record.steps.count || has_locations(table, record);
  while (!has_more && !trailing.empty() && !(record.*trailing.back())) trailing = trailing.first(trailing.size() - 1);
  for (const auto member : trailing) out.text(table.text(record.*member));
  if (has_more) write_steps_and_locations(out, table, record);
  return out.take();
}

void decode_record_body(std::string_view body, Record record, std::span<const TestId> tests, TableBuilder& into) {
  model::WireReader in(body);
  for (const auto member : kStoredTexts) record.*member = into.name(in.text());
  for (const auto member : kStoredNumbers) record.*member = in.number();
  for (const auto member : kStoredOutcomes) record.*member = read_outcome(in);
  record.publishes = in.number();
  record.duration_s = in.real64();
  for (const auto member : kStoredLabelSets) {
    std::vector<Label> labels(in.count());
    for (Label& label : labels) label = {into.name(in.text()), into.name(in.text())};
    record.*member = into.labels(std::move(labels));
  }
  std::vector<Result> results(in.count());
  for (Result& result : results) {
    result = {tests[in.below(tests.size())], read_outcome(in), into.name(in.text()), in.real32()};
  }
  std::vector<float> durations(in.count());
  if (!durations.empty() && durations.size() != tests.size())
    throw model::damaged_store("durations do not fit their roster");
  for (float& seconds : durations) seconds = in.real32();
  for (const auto member : kTrailingTexts) record.*member = in.at_end() ? 0 : into.name(in.text());
  if (!in.at_end()) read_steps_and_locations(in, record, results, into);
  into.add_compact(record, results, durations);
}

}  // namespace flakecast::store
