// Workers know nothing of each other. Whichever finds a round due begins it, all fetch its shares, and whichever then
// gets the scan lock analyses, while the others weigh repositories for it. Every claim is a lock of PostgreSQL's, which
// ends with the worker's connection.
#include <spdlog/spdlog.h>

#include <flakecast/text.hpp>

#include "engine/scanning.hpp"
#include "engine/shares.hpp"
#include "serve/scanner.hpp"

namespace flakecast::serve {
namespace {

class Worker final : public Scanner {
 public:
  using Scanner::Scanner;

  void step() override {
    if (!back_off_.is_over()) return;
    const bool worked = attempt(settings_, [&] { work(); });
    back_off_.note(worked);
    if (worked) {
      metrics_.note_healthy();
    } else {
      metrics_.note_failed_scan();
      store_.reset();
    }
  }

 private:
  void work() {
    if (!store_) store_.emplace(engine::store_options(settings_, settings_.config.store, store::Access::write));
    started_ = std::min<Time>(started_, std::time(nullptr));  // the clock may have been set back
    const store::RoundStatus round = store_->rounds().status();
    snapshots_.note_change(std::max(round.began, round.ended));
    if (round.began != rules_as_of_) {
      engine_.reload_rules();
      rules_as_of_ = round.began;
    }
    if (is_time_for_another(round)) {
      begin_round();
    } else if (round.unfetched) {
      fetch_shares();
    } else if (round.awaits_analysis()) {
      analyse(round.began);
    } else {
      analyse_news();
    }
  }

  bool is_time_for_another(const store::RoundStatus& last) const {
    return !last.is_open() && (last.began < started_ || is_scan_due(last.began, last.ended));
  }

  void begin_round() {
    const std::vector<std::string> sources = engine::shared_sources(engine_);
    store_->transaction([&] {
      if (is_time_for_another(store_->rounds().status())) store_->rounds().begin(std::time(nullptr), sources);
    });
    news_.has_failures = false;
  }

  void fetch_shares() {
    engine::Task task(engine_);
    const auto fetch = [&](const store::Share& share) {
      store::FetchedShare fetched = engine::fetch_share(task, share);
      spdlog::debug("fetched {}", printable(share.repo.empty() ? fetched.report.title : share.repo));
      return fetched;
    };
    int64_t shares = 0;
    while (!*settings_.stop && store_->rounds().fetch_a_share(fetch)) ++shares;
    if (shares) log_diagnostics(task);
    metrics_.note_shares(shares);
  }

  void analyse(Time began) {
    // That lock is only tried. The analysis takes it on the connection that saves the outcome.
    if (store_->try_lock_scans()) {
      with_task(engine_, [&](engine::Task& task) {
        std::optional<engine::ScanOutcome> round = engine::finish_round(task);
        if (round) publish(std::move(*round), task, std::time(nullptr) - began);
      });
    } else if (std::exchange(helped_with_, began) != began) {
      engine::Task task(engine_);
      if (const size_t count = engine::help_finish_round(task))
        spdlog::info("weighed {} for another worker", counted(count, "repository", "repositories"));
    }
  }

  Time started_ = std::time(nullptr);
  Time rules_as_of_ = 0;  ///< the start of the round for which they were last read
  Time helped_with_ = 0;  ///< the start of the last round whose analysis it has helped with
  BackOff back_off_;
  std::optional<store::Store> store_;  ///< for the rounds and the claims; records go through the task's connection
};

}  // namespace

std::unique_ptr<Scanner> worker(const Scanner::Parts& parts) { return std::make_unique<Worker>(parts); }

}  // namespace flakecast::serve
