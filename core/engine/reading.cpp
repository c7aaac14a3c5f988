#include "engine/reading.hpp"

#include <flakecast/text.hpp>
#include <flakecast/time.hpp>

#include "engine/confinement.hpp"
#include "engine/loading.hpp"
#include "model/clock.hpp"

namespace flakecast::engine {
namespace {

void note_future_records(Task& task, int64_t count) {
  task.add_note(fmt::format("{} left out, being dated more than a day after this machine's clock",
                            counted(count, "record was", "records were")));
}

/// With no store the newest record sets the time, so one from the future would make all the others look old.
/// If most are from the future, it is this machine's clock that is wrong.
void drop_future_records(Task& task, std::vector<Record>& records) {
  const auto future = std::ranges::upper_bound(records, model::latest_record_time(), {}, time_of);
  const int64_t count = records.end() - future;
  if (count == 0 || 2 * count > std::ssize(records)) return;
  note_future_records(task, count);
  records.erase(future, records.end());
}

void note_records_outside(Task& task, store::Store& store, model::Window window, bool has_records) {
  const bool may_all_be_older = !has_records && store.newest_record_until(window.until) < window.since;
  if (const int64_t older = may_all_be_older ? store.count_records_before(window.since) : 0) {
    task.add_note(
        fmt::format("the window starts at {}, after all {} in the store; a longer \"window\" in the config, or "
                    "--since, takes them in",
                    format_minute(window.since), counted(older, "record")));
  }
  if (const int64_t future = store.count_records_after(model::latest_record_time(task.now())))
    note_future_records(task, future);
}

/// A new table, so that not even the names of other repositories' tests are in it.
TableBuilder confined(Task& task, TableBuilder all) {
  if (!task.is_confined()) return all;
  task.diagnostics() = task.engine().diagnostics();  // those of the inputs may quote any record
  confine(all, task.scope());
  return all;
}

}  // namespace

std::vector<model::SourceReport> read_sources(Task& task, Intake& intake, const fc_table* identity) {
  const Settings& settings = task.settings();
  const LoadRequest request{settings.inputs,
                            settings.config.sources,
                            {task.now(), settings.since, 0, settings.stop, identity},
                            settings.progress};
  std::vector<model::SourceReport> reports = load_records(task.plugins(), request, intake, task.diagnostics());
  if (task.diagnostics().inputs_read == 0 && !(task.has_store() && settings.inputs.empty()))
    throw Error("there is no readable input");
  return reports;
}

model::SourceReport read_source(Task& task, const config::PluginConfig& source, Intake& intake) {
  const Settings& settings = task.settings();
  const LoadRequest request{{}, {source}, {task.now(), settings.since, 0, settings.stop}, settings.progress};
  return load_records(task.plugins(), request, intake, task.diagnostics()).at(0);
}

model::Window load_window(Task& task, model::Collector& records, std::string_view repo) {
  constexpr Time kLastHours = 4 * kHour;
  task.settings().progress("reading the store");
  store::Store& store = task.store(store::Access::read);
  task.note_loading();
  task.fix_clock();
  const model::Window window{task.window_start(task.now()), task.now()};
  if (repo.empty() || !task.scope().has(repo)) {
    store.load_records(window, records, task.scope().repos);
  } else {
    model::Texts own{std::string(repo)};
    if (task.scope().has("")) own.insert("");
    store.load_records(window, records, own);
    store.load_records({std::max(window.since, window.until - kLastHours), window.until}, records, task.scope().repos);
  }
  if (!task.is_confined()) note_records_outside(task, store, window, records.has_any_in(window));
  return window;
}

TableBuilder with_window(Task& task, model::Collector& records) {
  TableBuilder merged = records.take_history(load_window(task, records));
  return task.settings().inputs.empty() ? std::move(merged) : confined(task, std::move(merged));
}

TableBuilder load_history(Task& task, Extent extent) {
  const Settings& settings = task.settings();
  model::Collector records;
  MemoryIntake intake(records, nullptr);
  if (task.has_store() && settings.inputs.empty()) {
    task.existing_store(store::Access::read);
  } else {
    read_sources(task, intake);
  }
  if (task.has_store() && extent == Extent::window) return with_window(task, records);
  task.note_loading();
  const model::Window window{task.scope().since, task.as_of()};
  if (task.has_store()) task.store(store::Access::read).load_records(window, records);
  settings.progress("merging records");
  TableBuilder merged = records.take_history(window, &task.diagnostics().notes);
  if (!task.as_of() && extent == Extent::window) drop_future_records(task, merged.records());
  return confined(task, std::move(merged));
}

bool has_history(const Task& task) {
  if (!task.settings().inputs.empty()) return true;
  if (!task.has_store()) return !task.config().sources.empty();
  return store::store_exists(store_options(task.settings(), task.config().store, store::Access::read));
}

}  // namespace flakecast::engine
