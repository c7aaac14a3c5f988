#pragma once

#include <flakecast/table.hpp>
#include <memory>
#include <span>
#include <vector>

namespace flakecast {

/// Builds a table, storing each text, label set, test and roster once. Use one for each thread.
///
///     TableBuilder batch;
///     Record record{};
///     record.job = batch.name("test (linux)");
///     record.outcome = outcome::fail;
///     batch.add(record, {{{batch.test("test_total"), outcome::fail, batch.name("expected 3"), 0.4}}});
class TableBuilder {
 public:
  TableBuilder();
  TableBuilder(TableBuilder&& other) noexcept;
  TableBuilder& operator=(TableBuilder&& other) noexcept;
  ~TableBuilder();

  /// Copies the text. Empty text is 0.
  Name name(std::string_view text);
  std::string_view text(Name name) const;

  /// For a record's `labels` or `context`. Empty values are left out; of two with one key, the first stays.
  uint32_t labels(std::vector<Label> labels);

  /// Fastest when tests come in the order in which they came before.
  TestId test(std::string_view name, std::string_view variant = {}, std::string_view file = {});

  /// Adds a record with its test results. A repeated test is a retry. Sets `roster`, `results` and `durations`.
  void add(Record record, std::span<const Result> results = {});

  /// The same for results that are in the order in which they ran. Also sets `order`.
  void add_in_order(Record record, std::span<const Result> results);

  /// For a record's `steps`.
  fc_range steps(std::span<const JobStep> steps);
  /// For a record's `order`: each test of its roster once.
  uint32_t order(std::span<const TestId> tests);

  /// For `add_compact`: a roster of distinct tests.
  uint32_t roster(std::span<const TestId> tests);
  /// Adds a record whose `roster` is set, with its results and durations as fc_record describes them.
  void add_compact(Record record, std::span<const Result> results, std::span<const float> durations);

  /// For changing their fields or their order, or leaving some out.
  std::vector<Record>& records();

  /// The number of records.
  size_t size() const;

  /// Valid until the builder next changes. Its look-ups that rely on the host's order must not be used.
  Table table() const;

 private:
  struct Storage;
  std::unique_ptr<Storage> storage_;
};

}  // namespace flakecast
