#pragma once

#include <deque>
#include <flakecast/table.hpp>
#include <map>
#include <vector>

namespace flakecast::model {

/// A view of new records with every text and every set of labels cut to its limit, as docs/sources.md lists them.
/// A text is masked before it is cut, so that no cut leaves a part of a secret. Cutting twice changes nothing.
/// The original must have passed `check_batch`, and must outlive this.
class LimitedTable {
 public:
  explicit LimitedTable(const Table& original);
  LimitedTable(const LimitedTable&) = delete;
  LimitedTable& operator=(const LimitedTable&) = delete;

  Table table() const { return Table(raw_); }
  bool is_cut() const { return !texts_.empty(); }

 private:
  void limit_records();
  void limit_tests();
  void limit_labels();
  /// Keeps flakecast's own marks and then the first by key. One more label stands for all the others.
  void drop_labels(std::vector<Label>& set);
  Name limited(Name name, size_t limit);
  Name add_text(std::string text);
  std::string_view text(Name name) const { return from_abi(names_[name]); }

  fc_table raw_;
  std::vector<fc_str> names_;
  std::deque<std::string> texts_;
  std::map<std::pair<Name, size_t>, Name> cuts_;  ///< by text and limit
  std::vector<Record> records_;
  std::vector<Test> tests_;
  std::vector<Result> results_;
  std::vector<JobStep> steps_;
  std::vector<Label> labels_;
  std::vector<fc_range> label_sets_;
};

}  // namespace flakecast::model
