#include "serve/service.hpp"

#include <spdlog/spdlog.h>

#include <csignal>
#include <flakecast/text.hpp>

#include "serve/http_server.hpp"
#include "serve/status_board.hpp"

namespace flakecast {
namespace {

std::atomic<bool> stop_requested;

/// A second signal ends the process at once.
void stop_on(int signal) {
  struct sigaction action{};
  action.sa_handler = [](int) { stop_requested = true; };
  action.sa_flags = SA_RESTART | SA_RESETHAND;
  sigaction(signal, &action, nullptr);
}

class Service {
 public:
  Service(const Settings& settings, StatusBoard& board) : settings_(settings), board_(board) {}

  void run() {
    const Schedule& schedule = settings_.config.schedule;
    for (Time scan_at = 0; !stop_requested;) {
      const Time now = std::time(nullptr);
      if (now >= scan_at) {
        if (!attempt(&Service::scan)) board_.note_failed_scan();
        // The times that a long scan ran over are skipped, and not made up for.
        const Time ended = std::time(nullptr);
        scan_at = schedule.next(schedule.next(now) > ended ? now : ended);
      } else if (retry_at_ && now >= retry_at_) {
        attempt(&Service::retry);
      } else {
        std::this_thread::sleep_for(std::chrono::milliseconds(100));
      }
    }
  }

 private:
  /// Each piece of work gets a new engine, which reads the rules and the secrets afresh.
  bool attempt(void (Service::*work)(Engine&)) try {
    retry_at_ = 0;
    Engine engine(settings_);
    (this->*work)(engine);
    for (const Problem& note : engine.diagnostics().notes) spdlog::warn("{}", printable(to_string(note)));
    for (const Problem& problem : engine.diagnostics().problems) spdlog::error("{}", printable(to_string(problem)));
    return true;
  } catch (const std::exception& error) {
    spdlog::log(stop_requested ? spdlog::level::info : spdlog::level::err, "{}", printable(error.what()));
    return false;
  }

  void scan(Engine& engine) {
    const auto start = std::chrono::steady_clock::now();
    const Round round = Monitor(engine).scan();
    const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    note(round.deliveries);
    board_.note_scan(round, engine.diagnostics().problems.empty(), seconds);
    spdlog::info("scanned {} in {:.1f} s: {}, {}", counted(round.analysis.history().records().size(), "job"), seconds,
                 counted(std::ranges::count(round.incidents, false, &Incident::is_over), "open incident"),
                 counted(round.alerts.size(), "new alert"));
  }

  void retry(Engine& engine) { note(Monitor(engine).deliver()); }

  void note(const std::vector<DeliveryReport>& reports) {
    board_.note_deliveries(reports);
    for (const DeliveryReport& report : reports) {
      if (report.waiting) retry_at_ = retry_at_ ? std::min(retry_at_, report.retry_at) : report.retry_at;
    }
  }

  const Settings& settings_;
  StatusBoard& board_;
  Time retry_at_ = 0;
};

}  // namespace

void serve(Settings settings, std::string_view address) {
  settings.stop = &stop_requested;
  settings.backs_off = true;
  stop_on(SIGTERM);
  stop_on(SIGINT);
  StatusBoard board;
  const HttpServer server(address, board);
  spdlog::info("listening on {}", server.url());
  Service(settings, board).run();
  spdlog::info("stopped");
}

}  // namespace flakecast
