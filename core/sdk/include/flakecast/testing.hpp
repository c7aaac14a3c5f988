// A kit for testing a plugin through the real program. Link flakecast::testing, as flakecast_add_plugin_test does.
//
//     testing::Bench bench;
//     bench.retries("deploy", "FFP");
//     testing::expect_equal(bench.detect("many_retries").at(0).strip, "FFP");
#pragma once

#include <filesystem>
#include <flakecast/error.hpp>
#include <flakecast/finding.hpp>
#include <source_location>

namespace flakecast::testing {

/// Fields of a record by their keys in the records format, such as {{"pool", "big"}}; or a plugin's options.
using Values = std::map<std::string, std::string>;

struct Reported : Finding {
  std::vector<std::string> runs{};  ///< the run of each record that it explains; runs are numbered from 1
};

/// A small history and a scratch folder. Runs are pushes to the trunk an hour apart, each on a commit of its own.
/// Letters are P for a pass, F for a failure, C for a cancellation and S for a skip.
/// Whatever runs the program throws Error, with the program's own words, unless it was done in full.
class Bench {
 public:
  /// Takes the program and the folder of the plugin from FLAKECAST_PROGRAM and FLAKECAST_PLUGIN_DIR.
  Bench();
  Bench(const Bench&) = delete;
  Bench& operator=(const Bench&) = delete;
  ~Bench();

  /// A run of the job for each letter.
  Bench& runs(std::string_view job, std::string_view letters, const Values& fields = {});
  /// One run, with an attempt of the job for each letter.
  Bench& retries(std::string_view job, std::string_view letters, const Values& fields = {});
  /// A run for each letter, of a job that lists this one test.
  Bench& test(std::string_view name, std::string_view letters, const Values& fields = {});
  /// Any other record, as JSON.
  Bench& record(std::string_view object);

  /// What this detector finds in the history, given its verdicts by the real model.
  std::vector<Reported> detect(std::string_view detector, const Values& options = {}) const;
  /// The verdict of each red, oldest first, once this detector has given its clues: `verdict`, `reason`, `clue` and
  /// the other plain members of `flakecast verdicts --format json`.
  std::vector<Values> verdicts(std::string_view detector, const Values& options = {}) const;
  /// The records in a file with this text, without their labels and tests. Throws if no source recognises it.
  std::vector<Values> read(std::string_view text) const;
  /// The records that a source of this type fetches, in the same form.
  std::vector<Values> fetch(std::string_view source, const Values& options = {}) const;
  /// Scans the history with a new store, and sends its alerts to a sink of this type.
  void alert(std::string_view sink, const Values& options = {}) const;

  /// A path in the scratch folder, and that file's text; empty if there is none.
  std::string path(std::string_view name) const { return folder_ / name; }
  std::string text_of(std::string_view name) const;

 private:
  void add(std::string_view job, char letter, int attempt, const Values& fields, std::string_view test = {});
  std::string analyse(const char* command, std::string_view detector, const Values& options) const;
  std::string write(std::string_view name, std::string_view text) const;

  std::filesystem::path folder_;
  std::string history_;
  int runs_ = 0;
};

/// Ends the test program with a failure, naming the line, unless the condition holds.
void expect(bool holds, std::source_location place = std::source_location::current());
/// The same, and shows both values.
void expect_equal(std::string_view actual, std::string_view expected,
                  std::source_location place = std::source_location::current());
void expect_equal(size_t actual, size_t expected, std::source_location place = std::source_location::current());

}  // namespace flakecast::testing
