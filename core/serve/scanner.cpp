#include "serve/scanner.hpp"

#include <spdlog/spdlog.h>
#include <spdlog/stopwatch.h>

#include <flakecast/text.hpp>

namespace flakecast {
namespace {

class LoneScanner final : public Scanner {
 public:
  using Scanner::Scanner;

  void step() override {
    const Time began = std::time(nullptr);
    if (began < scan_at_) return;
    const auto scan = [&](Engine& engine) {
      const spdlog::stopwatch watch;
      Round round = Monitor(engine).scan_and_queue();
      publish(std::move(round), engine, watch.elapsed().count());
    };
    if (!attempt(settings_, [&] { with_engine(settings_, scan); })) board_.note_failed_scan();
    scan_at_ = next_scan_after(began, std::time(nullptr));
  }

 private:
  Time scan_at_ = 0;
};

}  // namespace

Time Scanner::next_scan_after(Time began, Time ended) const {
  const Schedule& schedule = settings_.config.schedule;
  return schedule.next(schedule.next(began) > ended ? began : ended);
}

void Scanner::publish(Round round, const Engine& engine, double seconds) {
  post_.post(std::move(round.heartbeats));
  board_.note_scan(round, !round.sources_failed && engine.diagnostics().problems.empty(), seconds);
  spdlog::info("scanned {} in {:.1f} s: {}, {}", counted(round.analysis.history().records().size(), "job"), seconds,
               counted(std::ranges::count(round.incidents, false, &Incident::is_over), "open incident"),
               counted(round.alerts.size(), "new alert"));
  showcase_.show(std::make_shared<Snapshot>(engine, std::move(round.analysis), std::move(round.incidents)));
}

std::unique_ptr<Scanner> lone_scanner(const Settings& settings, StatusBoard& board, PostOffice& post,
                                      Showcase& showcase) {
  return std::make_unique<LoneScanner>(settings, board, post, showcase);
}

}  // namespace flakecast
