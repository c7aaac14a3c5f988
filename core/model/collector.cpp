#include "model/collector.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <flakecast/encoding.hpp>
#include <flakecast/record_marks.hpp>
#include <flakecast/text.hpp>
#include <numeric>
#include <tuple>

#include "model/batch_check.hpp"
#include "model/masked_table.hpp"
#include "model/merge.hpp"
#include "model/run_completion.hpp"

namespace flakecast::model {
namespace {

/// For a record whose source gave it no run: those of one workflow, commit and moment share one.
std::string derived_run_id(const Table& batch, const Record& r) {
  std::string content = fmt::format("{} {} {}", r.run_number, r.pr,
                                    r.run_number       ? 0
                                    : r.run_created_at ? r.run_created_at
                                                       : time_of(r));
  for (const Name name : {r.workflow, r.component, r.branch, r.commit, r.tree})
    content += fmt::format("\n{}", batch.text(name));
  std::vector<std::string> labels;
  for (const Label& label : batch.labels(r.labels))
    labels.push_back(fmt::format("\n{}={}", batch.text(label.key), batch.text(label.value)));
  std::ranges::sort(labels);
  return stable_hash(std::accumulate(labels.begin(), labels.end(), content));
}

/// Calls `visit` with 0 to `count`, in ascending order of `key`.
template <class Key, class Visit>
void visit_in_order(uint32_t count, Key key, Visit visit) {
  std::vector<uint32_t> indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  std::ranges::sort(indices, {}, key);
  std::ranges::for_each(indices, visit);
}

bool hides_another_job(std::span<const Copy> copies) {
  const Record& kept = copies.front().fields;
  return kept.outcome != outcome::fail && std::ranges::any_of(copies, [&](const Copy& copy) {
           const auto differs = [&](uint32_t Record::* field) {
             return kept.*field && copy.fields.*field && kept.*field != copy.fields.*field;
           };
           return copy.fields.outcome == outcome::fail && (differs(&Record::labels) || differs(&Record::component));
         });
}

/// The results ascend by test.
size_t count_tests(std::span<const Result> results) {
  size_t count = 0;
  for (size_t at = 0; at < results.size(); ++at) count += at == 0 || results[at].test != results[at - 1].test;
  return count;
}

/// A view of a batch in which every text is valid UTF-8.
class CleanBatch {
 public:
  explicit CleanBatch(const Table& batch) : raw_(batch.raw()) {
    const Array<fc_str> names(raw_.names);
    names_.assign(names.begin(), names.end());
    raw_.names = to_abi(names_);
    for (fc_str& name : names_) {
      if (!is_valid_utf8(from_abi(name)))
        name = to_abi(replaced_.emplace_back(valid_utf8(std::string(from_abi(name)))));
    }
  }

  Table table() const { return Table(raw_); }

 private:
  fc_table raw_;
  std::vector<fc_str> names_;
  std::deque<std::string> replaced_;
};

}  // namespace

void Collector::add(const Table& unchecked) {
  check_batch(unchecked);
  const CleanBatch clean(unchecked);
  const Table batch = clean.table();
  const std::scoped_lock lock(mutex_);
  Translator translator(batch, copies_);
  for (const Record& original : batch.records()) {
    Record record = translator.fields(original);
    record.attempt = has_mark(batch, original, mark::retried_as_new_job) ? 1 : std::max(record.attempt, 1U);
    if (!record.run_id) record.run_id = copies_.name(derived_run_id(batch, original));
    translator.add(record, original);
  }
}

TableBuilder Collector::merge(Window window, std::vector<Problem>* notes, bool completes_runs) const {
  const MaskedTable masked(copies_.table());  // here a text that many batches repeat is masked only once
  const Table from = masked.table();
  TableBuilder merged;
  Translator translator(from, merged);
  visit_in_order(
      from.raw().names.count, [&](Name name) { return from.text(name); }, [&](Name name) { translator.name(name); });
  const auto test_order = [&](TestId test) {
    return std::pair(translator.name(from.tests()[test].name), translator.name(from.tests()[test].variant));
  };
  visit_in_order(from.tests().size(), test_order, [&](TestId test) { translator.test(test); });

  std::vector<Copy> copies;
  copies.reserve(from.records().size());
  for (const Record& original : from.records())
    copies.push_back({translator.fields(original), &original, standing_of(from, original)});
  std::vector<std::span<Copy>> groups = group_copies(copies);

  const auto hiding = std::ranges::count_if(groups, hides_another_job);
  if (notes && hiding) {
    const Record& example = std::ranges::find_if(groups, hides_another_job)->front().fields;
    notes->push_back(
        {.reason = fmt::format("{} merged with a pass of the same run, attempt and job but other labels or component, "
                               "as {} of run {} did. "
                               "If they are different jobs, give them different names or a job_id",
                               counted(hiding, "failure"), merged.text(example.job), merged.text(example.run_id))});
  }

  // From here on a group's first copy holds the merged fields. Shorter run ids come first, as numbers would.
  for (const std::span<Copy> group : groups) group.front().fields = merge_fields(group, merged);
  if (completes_runs) complete_runs(groups, merged);
  std::erase_if(groups, [&](std::span<Copy> group) { return !window.holds(time_of(group.front().fields)); });
  std::ranges::sort(groups, {}, [&](std::span<Copy> group) {
    const Record& r = group.front().fields;
    return std::tuple(time_of(r), r.run_number, merged.text(r.run_id).size(), r.run_id, r.attempt, r.repo, r.job,
                      r.job_id);
  });
  for (const std::span<Copy> group : groups) {
    if (group.size() == 1) {
      translator.add(group.front().fields, *group.front().original);
    } else {
      const std::vector<Result> results = merge_tests(group, from, translator);
      const std::vector<TestId> order = merge_orders(group, translator);
      if (order.size() == count_tests(results)) group.front().fields.order = merged.order(order);
      merged.add(group.front().fields, results);
    }
  }
  return merged;
}

}  // namespace flakecast::model
