#include "serve/service.hpp"

#include <spdlog/spdlog.h>

#include <csignal>

#include "serve/http_server.hpp"
#include "serve/scanner.hpp"

namespace flakecast::serve {
namespace {

std::atomic<bool> stop_requested;

/// A second signal ends the process at once.
void stop_on(int signal) {
  struct sigaction action{};
  action.sa_handler = [](int) { stop_requested = true; };
  action.sa_flags = SA_RESTART | SA_RESETHAND;
  sigaction(signal, &action, nullptr);
}

/// Ends the process if it is still there a while after the signal, as with a plugin that ignores it. The store holds
/// only whole transactions, so nothing is lost.
void end_if_stuck(const std::stop_token& finished) {
  using namespace std::chrono_literals;
  constexpr auto kPatience = 10s;
  constexpr auto kStep = 100ms;
  for (auto waited = 0ms; !finished.stop_requested(); std::this_thread::sleep_for(kStep)) {
    if (stop_requested) waited += kStep;
    if (waited < kPatience) continue;
    spdlog::warn("stopped without waiting any longer for the work in progress");
    std::_Exit(0);
  }
}

void scan_until_stopped(engine::Engine& shared, Metrics& metrics, Snapshots& snapshots, WebhookNews& news) {
  OutboxWorker outbox(shared, metrics);
  const engine::Settings& settings = shared.settings();
  const auto make = settings.config.store.empty()                                                   ? file_scanner
                    : settings.config.store.url.empty() || !settings.inputs.empty() || settings.now ? lone_scanner
                                                                                                    : worker;
  const std::unique_ptr<Scanner> scanner = make({shared, metrics, outbox, snapshots, news});
  for (; !stop_requested; std::this_thread::sleep_for(std::chrono::milliseconds(100))) scanner->step();
}

}  // namespace

void serve(engine::Settings settings, std::string_view address) {
  settings.stop = &stop_requested;
  settings.backs_off = true;
  settings.keeps_verdicts = true;
  stop_on(SIGTERM);
  stop_on(SIGINT);
  std::signal(SIGPIPE, SIG_IGN);
  const std::jthread watchdog(end_if_stuck);
  Metrics metrics;
  engine::Engine shared(std::move(settings));
  Snapshots snapshots(shared);
  WebhookNews news;
  const HttpServer server(address, shared, metrics, snapshots, news);
  spdlog::info("listening on {}", server.url());
  scan_until_stopped(shared, metrics, snapshots, news);
  spdlog::info("stopped");
}

}  // namespace flakecast::serve
