#pragma once

#include <deque>
#include <flakecast/table.hpp>
#include <unordered_map>
#include <vector>

namespace flakecast::model {

/// A view of a table with no secret in any text. Messages, steps, addresses and context are redacted; every other
/// text identifies something, and is masked as a name. Each text is examined once for each of those two uses.
/// Records and tests keep their indices, but equal texts may have several. The original must outlive this.
class MaskedTable {
 public:
  explicit MaskedTable(const Table& original);
  MaskedTable(const MaskedTable&) = delete;
  MaskedTable& operator=(const MaskedTable&) = delete;

  Table table() const { return Table(raw_); }

  /// True if a secret was masked in the record's fields or messages. The names of its tests do not count.
  bool has_changed(RecordId id) const;

 private:
  void mask_texts();
  void mask_labels();
  Name add_text(std::string text);
  Name as_prose(Name name) const;
  uint32_t masked_set(uint32_t set, bool is_context);

  Table original_;
  fc_table raw_;
  std::vector<fc_str> names_;
  std::deque<std::string> texts_;
  std::unordered_map<Name, Name> redacted_;  ///< for the texts that have both uses
  std::vector<Record> records_;              ///< empty unless one had to change
  std::vector<Result> results_;              ///< likewise
  std::vector<JobStep> steps_;               ///< likewise
  std::vector<Label> labels_;
  std::vector<fc_range> label_sets_;
};

}  // namespace flakecast::model
