#include "serve/service.hpp"

#include <spdlog/spdlog.h>

#include <csignal>

#include "serve/http_server.hpp"
#include "serve/scanner.hpp"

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

void scan_until_stopped(const Settings& settings, StatusBoard& board, Showcase& showcase) {
  PostOffice post(settings, board);
  const std::unique_ptr<Scanner> scanner =
      (settings.config.store.url.empty() ? lone_scanner : worker)(settings, board, post, showcase);
  for (; !stop_requested; std::this_thread::sleep_for(std::chrono::milliseconds(100))) scanner->step();
}

}  // namespace

void serve(Settings settings, std::string_view address) {
  settings.stop = &stop_requested;
  settings.backs_off = true;
  stop_on(SIGTERM);
  stop_on(SIGINT);
  StatusBoard board;
  Showcase showcase(settings);
  const HttpServer server(address, settings, board, showcase);
  spdlog::info("listening on {}", server.url());
  scan_until_stopped(settings, board, showcase);
  spdlog::info("stopped");
}

}  // namespace flakecast
