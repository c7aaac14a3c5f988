// In which records a test ran. Most callers want <flakecast/timelines.hpp>, which adds what came of each run.
#pragma once

#include <flakecast/history.hpp>
#include <memory>
#include <span>

namespace flakecast {

/// One test of one repository and component, under all the names that it has had.
struct TestKey {
  Name repo = 0;
  Name component = 0;
  TestId original = kNone;

  auto operator<=>(const TestKey&) const = default;
};

/// For a test that the record lists.
inline TestKey test_key(const History& history, RecordId id, TestId test) {
  return {history.record(id).repo, history.record(id).component, history.original_of(id, test)};
}

/// A test ran in a record that lists it as passed or failed. It is also taken to have passed once in a green job run
/// that lists no tests, if
/// - the job's latest earlier listing that could show it did so; or, before there is any, the first one does;
/// - no shard is missing, or red without a listing; or else this is the re-run of the shard that had it;
/// - and the job was not over in a tenth of the time that it takes to run tests.
///
/// A listing shows a test to be absent if it is green, or has a pass in the test's file or class.
/// Not for several threads at once.
class TestRuns {
 public:
  struct Entry {
    enum Kind : uint8_t {
      listed,
      inferred,
      unlisted,  ///< no run: a red that lists only other tests, in a job that lists none when it is green
    };

    RecordId record;
    Kind kind;
    RecordId withdrawn_by = kNone;  ///< a later shard of the same job run that lists the test after all
  };

  /// A job that runs the test. Each entry rests on no record after its own and `since`.
  struct Site {
    uint32_t job;
    RecordId since;              ///< the record that first shows the job to run the test
    std::vector<Entry> entries;  ///< ascending by record
  };
  /// Ascending by job.
  using Sites = std::vector<Site>;

  explicit TestRuns(const History& history);
  ~TestRuns();

  /// Tests that ran in the same records share the result, which lives as long as this does.
  const Sites& sites(const TestKey& test) const;
  /// Ascending.
  std::vector<TestId> names(const TestKey& test) const;
  /// The same without its first name, and without a copy.
  std::span<const TestId> later_names(const TestKey& test) const;
  /// The repositories and components that list a test under this name.
  std::vector<TestKey> keys_of(TestId test) const;

 private:
  class Index;
  std::unique_ptr<Index> index_;
};

}  // namespace flakecast
