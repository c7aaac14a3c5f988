#include "model/collector.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <flakecast/encoding.hpp>
#include <flakecast/record_marks.hpp>
#include <flakecast/text.hpp>
#include <numeric>
#include <utility>

#include "model/batch_check.hpp"
#include "model/masked_table.hpp"
#include "model/table_merge.hpp"
#include "model/translator.hpp"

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

bool Collector::has_any_in(Window window) const {
  return std::ranges::any_of(copies_.table().records(), [&](const Record& r) { return window.holds(time_of(r)); });
}

// Masking comes last, so that a text that many batches repeat is masked only once.

TableBuilder Collector::finish(Window window, std::vector<Problem>* notes) const {
  return merge_table(MaskedTable(copies_.table()).table(), {window, notes, false});
}

TableBuilder Collector::history(Window window, std::vector<Problem>* notes) const {
  return merge_table(MaskedTable(copies_.table()).table(), {window, notes, true});
}

TableBuilder Collector::take_history(Window window, std::vector<Problem>* notes) {
  TableBuilder copies = std::exchange(copies_, {});
  const MaskedTable masked(copies.table());
  return merge_table(masked.table(), {window, notes, true}, std::move(copies.records()));
}

}  // namespace flakecast::model
