#include <flakecast/plugin.hpp>
#include <flakecast/text.hpp>

#include "formats/report.hpp"

namespace flakecast::reports {
namespace {

class TestReports : public Source {
 public:
  static PluginInfo info() {
    return {"test_reports", "JUnit XML, TRX, NUnit 3, xUnit.net, go test -json, CTRF and TAP"};
  }

  int recognise(const Input& input) override { return is_report(input.head()) ? 70 : 0; }

  void read(const Input& input, const Host& host) override {
    const std::string text = input.read_all(kLargestReport);
    try {
      emit(read_report(text), input.name(), text, host);
    } catch (const BadReport& error) {
      host.problem(error.line(), error.what());
    }
  }

 private:
  /// Reports are those of one job if the host names a run. Otherwise each is a run of its own, named after its file.
  void emit(const Report& report, std::string_view file, std::string_view text, const Host& host) {
    if (report.tests.empty()) host.note(0, "the report lists no tests");
    TableBuilder batch;
    Record record = host.identity(batch);
    if (!record.run_id) {
      job_ = {};
      record.run_id = batch.name(fmt::format("{}#{:.8}", file, stable_hash(text)));
    }
    if (!record.job) record.job = batch.name("tests");
    // The reports of one job merge as copies, of which the later would win: give them all one time.
    if (!record.finished_at) record.finished_at = report.time;
    record.outcome = overall_outcome(report);
    batch.add(record, job_.add(report, file, batch));
    host.emit(batch);
  }

  JobResults job_;
};

}  // namespace
}  // namespace flakecast::reports

FLAKECAST_PLUGINS(flakecast::reports::TestReports)
