#include <flakecast/conventions.hpp>
#include <flakecast/plugin.hpp>
#include <flakecast/text.hpp>
#include <unordered_map>
#include <utility>

#include "formats/report.hpp"

namespace flakecast::reports {
namespace {

/// Reports are those of one job if the host names a run. Otherwise each is a run of its own, named after its file.
class TestReports : public Source {
 public:
  static PluginInfo info() { return {"test_reports", std::string(kFormatNames)}; }

  /// What is only meant as a report goes to any other source that knows it.
  int recognise(const Input& input) override {
    if (input.is_address()) return 0;
    return is_report(input.head()) ? 70 : is_meant_as_report(input.name(), input.head()) ? 2 : 0;
  }

  void read(const Input& input, const Host& host) override {
    const std::string text = input.read_all(kLargestReport);
    try {
      ReportFile file(input.name(), read_report(text));
      if (file.second.tests.empty() && !file.second.allure) host.note(0, "the report lists no tests");
      TableBuilder scratch;
      const bool is_of_a_job = host.identity(scratch).run_id != 0;
      if (!is_of_a_job) run_ids_[file.first] = fmt::format("{}#{:.8}", file.first, stable_hash(text));
      // All of a job's reports wait, since their order decides which of two is the variant.
      if (is_of_a_job || may_be_joined(file)) {
        hold(std::move(file), host);
      } else {
        emit(file, host);
      }
    } catch (const BadReport& error) {
      host.problem(error.line(), error.what());
    }
  }

  /// The host's call after the last file.
  void fetch(const Host& host) override {
    if (held_.empty()) throw Error("this source needs a path");
    const std::string unread = host.load(kHeldRecordsKey);
    emit_held(split(unread, '\n'), host);
  }

 private:
  /// Bounds the memory for a long history of reports.
  static constexpr size_t kMostHeldTests = 1'000'000;

  void hold(ReportFile file, const Host& host) {
    if (held_tests_ > kMostHeldTests) emit_held({}, host);
    held_tests_ += file.second.tests.size();
    held_.push_back(std::move(file));
    host.save(kHeldRecordsKey, "yes");
  }

  void emit_held(std::span<const std::string_view> unread, const Host& host) {
    held_tests_ = 0;
    for (const ReportFile& file : join_reports(std::exchange(held_, {}), unread)) emit(file, host);
  }

  void emit(const ReportFile& file, const Host& host) {
    const auto& [path, report] = file;
    TableBuilder batch;
    Record record = host.identity(batch);
    if (!record.run_id) {
      job_ = {};
      record.run_id = batch.name(run_ids_[path]);
    }
    if (!record.job) record.job = batch.name("tests");
    // The reports of one job merge as copies, of which the later would win: give them all one time.
    if (!record.finished_at) record.finished_at = report.time;
    record.outcome = overall_outcome(report);
    note_failure_outside_tests(report.failure, record, batch);
    add_context(report.context, record, batch);
    batch.add_in_order(record, job_.add(report, path, batch));
    host.emit(batch);
  }

  std::vector<ReportFile> held_;
  size_t held_tests_ = 0;
  std::unordered_map<std::string, std::string> run_ids_;  ///< by path
  JobResults job_;
};

}  // namespace
}  // namespace flakecast::reports

FLAKECAST_PLUGINS(flakecast::reports::TestReports)
