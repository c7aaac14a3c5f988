// The two ways in which `serve` keeps to its schedule.
#pragma once

#include <memory>

#include "serve/post_office.hpp"
#include "serve/showcase.hpp"

namespace flakecast {

class Scanner {
 public:
  Scanner(const Settings& settings, StatusBoard& board, PostOffice& post, Showcase& showcase)
      : settings_(settings), board_(board), showcase_(showcase), post_(post) {}
  virtual ~Scanner() = default;

  /// Does what is due, if anything. A failure is logged, and shown on the board.
  virtual void step() = 0;

 protected:
  /// The times that a long scan ran over are skipped, and not made up for.
  Time next_scan_after(Time began, Time ended) const;
  void publish(Round round, const Engine& engine, double seconds);

  const Settings& settings_;
  StatusBoard& board_;
  Showcase& showcase_;

 private:
  PostOffice& post_;
};

/// Does each scan whole.
std::unique_ptr<Scanner> lone_scanner(const Settings& settings, StatusBoard& board, PostOffice& post,
                                      Showcase& showcase);
/// Shares each scan with the other workers on its PostgreSQL store, if there are any.
std::unique_ptr<Scanner> worker(const Settings& settings, StatusBoard& board, PostOffice& post, Showcase& showcase);

}  // namespace flakecast
