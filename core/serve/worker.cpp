// Workers know nothing of each other. Whichever finds a round due begins it, all fetch its shares, and whichever then
// gets the scan lock analyses. Every claim is a lock of PostgreSQL's, which ends with the worker's connection.
#include <spdlog/spdlog.h>

#include <flakecast/text.hpp>

#include "serve/scanner.hpp"

namespace flakecast {
namespace {

class Worker final : public Scanner {
 public:
  using Scanner::Scanner;

  void step() override {
    if (!back_off_.is_over()) return;
    const bool worked = attempt(settings_, [&] { work(); });
    back_off_.note(worked);
    if (worked) {
      board_.note_healthy();
    } else {
      board_.note_failed_scan();
      store_.reset();
    }
  }

 private:
  void work() {
    if (!store_) store_.emplace(store_options(settings_, settings_.config.store, Access::write));
    const RoundStatus round = store_->rounds().status();
    showcase_.note_change(std::max(round.began, round.ended));
    if (is_time_for_another(round)) {
      with_engine(settings_, [&](Engine& engine) { begin_round(engine); });
    } else if (round.unfetched) {
      fetch_shares();
    } else if (round.awaits_analysis() && store_->try_lock_scans()) {
      // That lock was only tried. The analysis takes it on the connection that saves the outcome.
      with_engine(settings_, [&](Engine& engine) { analyse(engine, round.began); });
    }
  }

  bool is_time_for_another(const RoundStatus& last) const {
    return !last.is_open() && (last.began < started_ || std::time(nullptr) >= next_scan_after(last.began, last.ended));
  }

  void begin_round(Engine& engine) {
    const std::vector<std::string> sources = Monitor(engine).shared_sources();
    store_->transaction([&] {
      if (is_time_for_another(store_->rounds().status())) store_->rounds().begin(std::time(nullptr), sources);
    });
  }

  void fetch_shares() {
    std::optional<Engine> engine;  // started only if there is a share to be had
    const auto fetch = [&](const Share& share) {
      if (!engine) engine.emplace(settings_);
      FetchedShare fetched = Monitor(*engine).fetch(share);
      spdlog::debug("fetched {}", printable(share.repo.empty() ? fetched.report.title : share.repo));
      return fetched;
    };
    int64_t shares = 0;
    while (!*settings_.stop && store_->rounds().fetch_a_share(fetch)) ++shares;
    if (engine) log_diagnostics(*engine);
    board_.note_shares(shares);
  }

  void analyse(Engine& engine, Time began) {
    std::optional<Round> round = Monitor(engine).conclude_round();
    if (round) publish(std::move(*round), engine, std::time(nullptr) - began);
  }

  Time started_ = std::time(nullptr);
  BackOff back_off_;
  std::optional<Store> store_;  ///< for the rounds and the claims; records go through the engine's connection
};

}  // namespace

std::unique_ptr<Scanner> worker(const Settings& settings, StatusBoard& board, PostOffice& post, Showcase& showcase) {
  return std::make_unique<Worker>(settings, board, post, showcase);
}

}  // namespace flakecast
