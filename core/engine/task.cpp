#include "engine/task.hpp"

#include <ctime>
#include <flakecast/time.hpp>
#include <ranges>

#include "engine/confinement.hpp"
#include "model/file_stamp.hpp"
#include "model/secrets.hpp"

namespace flakecast::engine {

std::vector<marks::Mark> Task::marks() const {
  if (config().marks_are_named && !std::filesystem::exists(config().marks))
    throw Error("the file of marks {} does not exist; `flakecast mark` creates it", config().marks.string());
  std::vector<marks::Mark> all = marks::load_marks(config().marks);
  confine(all, scope_);
  return all;
}

void Task::add_problem(model::Problem problem) {
  problem.reason = model::redact(problem.reason);
  diagnostics_.problems.push_back(std::move(problem));
}

model::Freshness Task::freshness() {
  using enum store::Store::Counter;
  const auto value = [&](auto counter) { return has_store() ? store(store::Access::read).counter_value(counter) : 0; };
  return {value(writes), fmt::format("{} {}", value(edits), model::stamp_of_files(config().marks))};
}

void Task::note_loading() {
  when_loaded_ = freshness();
  notes_before_loading_ = diagnostics_.notes.size();
  problems_before_loading_ = diagnostics_.problems.size();
}

model::Diagnostics Task::diagnostics_of_analysis() const {
  model::Diagnostics own = engine_.diagnostics();
  std::ranges::copy(diagnostics_.notes | std::views::drop(notes_before_loading_), std::back_inserter(own.notes));
  std::ranges::copy(diagnostics_.problems | std::views::drop(problems_before_loading_),
                    std::back_inserter(own.problems));
  return own;
}

Time Task::now() const { return as_of() || !has_store() ? as_of() : std::time(nullptr); }

Time Task::window_start(Time now) const {
  if (scope_.since) return scope_.since;
  // Kept verdicts fit only while their records stay in the window, so then it moves in steps.
  const Time step = settings().keeps_verdicts ? config().window / 100 / kHour * kHour : 0;
  const Time start = now - config().window;
  return step && start > 0 ? start - start % step : start;
}

std::vector<model::Incident> Task::incidents(Time since) {
  std::vector<model::Incident> all = store(store::Access::read).load_incidents(since);
  confine(all, scope_);
  return all;
}

store::Store& Task::store(store::Access access) {
  if (!has_store()) throw Error(R"(there is no store: name one with --db, or as "store" in flakecast.yaml)");
  if (!store_) store_.emplace(store_options(settings(), config().store, access));
  return *store_;
}

store::Store& Task::existing_store(store::Access access) {
  const store::StoreOptions options = store_options(settings(), config().store, store::Access::read);
  if (has_store() && !store::store_exists(options))
    throw Error("the store {} does not exist; `scan` or `ingest` creates it", store::store_name(options));
  return store(access);
}

}  // namespace flakecast::engine
