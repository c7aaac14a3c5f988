#include "engine/running.hpp"

#include <flakecast/error.hpp>

#include "engine/loading.hpp"

namespace flakecast::engine {

runners::ReportReader report_reader(const Task& task) {
  return [&task](const std::filesystem::path& report) {
    TableBuilder identity;
    Record job{};
    job.run_id = identity.name("here");
    job.attempt = 1;
    identity.add(job);
    const Table named = identity.table();
    LoadRequest request{{report.string()}, task.config().sources, {.identity = &named.raw()}, [](std::string_view) {}};
    // A log does not list the tests that passed.
    request.sources.insert(request.sources.begin(), {.type = "logs", .enabled = false});
    model::Collector records;
    MemoryIntake intake(records, nullptr);
    model::Diagnostics diagnostics;
    load_records(task.plugins(), request, intake, diagnostics);
    if (!diagnostics.problems.empty()) throw Error("{}", diagnostics.problems.front().reason);
    TableBuilder read = records.finish();
    if (read.size() != 1) throw Error("it holds {} jobs, and not one", read.size());
    return read;
  };
}

}  // namespace flakecast::engine
