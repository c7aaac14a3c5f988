#include "serve/scanner.hpp"

#include <spdlog/spdlog.h>
#include <spdlog/stopwatch.h>

#include <flakecast/text.hpp>

#include "engine/scanning.hpp"
#include "model/clock.hpp"
#include "serve/snapshots.hpp"

namespace flakecast::serve {
namespace {

class LoneScanner final : public Scanner {
 public:
  using Scanner::Scanner;

  void step() override {
    if (began_ && !is_scan_due(began_, ended_)) {
      analyse_news();
      return;
    }
    began_ = std::time(nullptr);
    news_.has_failures = false;
    scan_with([](engine::Task& task) { return engine::scan_and_queue(task); });
    ended_ = std::time(nullptr);
  }

 private:
  Time began_ = 0;
  Time ended_ = 0;
};

}  // namespace

bool Scanner::is_scan_due(Time last_began, Time last_ended) const {
  const config::Schedule& schedule = settings_.config.schedule;
  const Time now = std::time(nullptr);
  if (std::max(last_began, last_ended) > model::latest_stored_time()) return true;
  if (news_.has_failures && !settings_.config.sources.empty() && now >= last_ended + kMinute) return true;
  return now >= schedule.next(schedule.next(last_began) > last_ended ? last_began : last_ended);
}

void Scanner::scan_with(engine::ScanOutcome (*scan)(engine::Task&)) {
  const auto scan_and_publish = [&](engine::Task& task) {
    const spdlog::stopwatch watch;
    engine::ScanOutcome round = scan(task);
    publish(std::move(round), task, watch.elapsed().count());
  };
  const bool scanned = attempt(settings_, [&] {
    engine_.reload_rules();
    with_task(engine_, scan_and_publish);
  });
  if (!scanned) metrics_.note_failed_scan();
}

void Scanner::analyse_news() {
  using Clock = std::chrono::steady_clock;
  const Clock::time_point began = Clock::now();
  if (began < next_analysis_ || !news_.has_results.exchange(false)) return;
  const auto analyse = [&](engine::Task& task) {
    std::optional<engine::ScanOutcome> outcome = engine::analyse_between_scans(task);
    if (!outcome) {
      news_.has_results = true;
      return;
    }
    outbox_.post(std::move(outcome->news));
    snapshots_.show(make_snapshot(task, std::move(outcome->analysis), std::move(outcome->incidents)));
  };
  attempt(settings_, [&] { with_task(engine_, analyse); });
  next_analysis_ = began + std::max<Clock::duration>(4 * (Clock::now() - began), std::chrono::seconds(1));
}

void Scanner::publish(engine::ScanOutcome round, engine::Task& task, double seconds) {
  outbox_.post(std::move(round.news));
  metrics_.note_scan(round, !round.sources_failed && task.diagnostics().problems.empty(), seconds);
  spdlog::debug("weighed {}", counted(round.analysis.verdicts().repositories_weighed, "repository", "repositories"));
  spdlog::info("scanned {} in {:.1f} s: {}, {}", counted(round.analysis.history().records().size(), "job"), seconds,
               counted(task.has_store() ? std::ranges::count(round.incidents, false, &model::Incident::is_over)
                                        : std::ranges::count(round.analysis.findings, false, &Finding::resolved),
                       "open incident"),
               counted(round.alerts.size(), "new alert"));
  snapshots_.show(make_snapshot(task, std::move(round.analysis), std::move(round.incidents)));
}

std::unique_ptr<Scanner> lone_scanner(const Scanner::Parts& parts) { return std::make_unique<LoneScanner>(parts); }

}  // namespace flakecast::serve
