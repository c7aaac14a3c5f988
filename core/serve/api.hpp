#pragma once

#include "serve/door.hpp"
#include "serve/showcase.hpp"

namespace flakecast {

/// What the paths under /api do for those who have been let in. Safe to use from any thread.
/// Each call throws BadPush for a fault of the sender's, and Error for one of the server's.
class Api {
 public:
  Api(const Settings& settings, Showcase& showcase) : settings_(settings), showcase_(showcase) {}

  Reply document(std::string_view view, const Query& query);
  /// `identity` names the job that a test report is from, with the keys of a record.
  Reply take_records(std::string_view body, const Query& identity);
  Reply judge_job(std::string_view body, const Query& identity);

 private:
  const Settings& settings_;
  Showcase& showcase_;
  std::mutex gate_mutex_;  ///< each judgement holds the whole window in memory
};

}  // namespace flakecast
