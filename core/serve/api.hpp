#pragma once

#include <flakecast/threads.hpp>

#include "commands/command.hpp"
#include "serve/access_policy.hpp"
#include "serve/snapshot_cache.hpp"
#include "serve/turns.hpp"
#include "serve/webhook_news.hpp"

namespace flakecast::serve {

struct Reply {
  int status = 200;
  std::string body{};  ///< a sentence unless the status is 200
  bool is_json = true;
};

/// What the paths under /api do for those who have been let in. Safe to use from any thread.
/// Each call throws BadRequest or Refusal for a fault of the sender's, and Error for one of the server's.
class Api {
 public:
  Api(const engine::Engine& shared, Snapshots& snapshots, WebhookNews& news)
      : engine_(shared), snapshots_(snapshots), news_(news) {}

  /// Who the caller is, what they may do, and whether what they see has changed.
  Reply session(const Caller& caller);
  Reply document(const Caller& caller, std::string_view view, const dashboard::Query& query);
  /// With `in_full`, the answer also holds what the command would write to standard error.
  Reply run_command(const Caller& caller, std::string name, dashboard::Query query, std::string body, bool in_full);
  /// `identity` names the job that a test report is from, with the keys of a record.
  Reply take_records(const Caller& caller, std::string_view body, const dashboard::Query& identity);
  /// `query` is such an identity, with `retry=true` if the sender will run the flakes again.
  Reply judge_job(const Caller& caller, std::string_view body, dashboard::Query query);
  /// Of GitHub's webhook. Events other than `workflow_job` and `workflow_run` are taken and dropped.
  Reply take_delivery(std::string_view event, std::string_view body);

 private:
  void check_has_store() const;

  const engine::Engine& engine_;
  Snapshots& snapshots_;
  WebhookNews& news_;
  std::mutex analysis_mutex_;  ///< for the commands that load the whole window into memory
  Turns gates_{usable_cores()};
};

inline bool takes_post(const commands::Command& command) {
  return command.takes_body || command.right == config::Right::act;
}

}  // namespace flakecast::serve
