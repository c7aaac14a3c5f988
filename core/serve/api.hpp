#pragma once

#include "serve/access_policy.hpp"
#include "serve/snapshot_cache.hpp"
#include "serve/webhook_news.hpp"

namespace flakecast::serve {

/// What the paths under /api do for those who have been let in. Safe to use from any thread.
/// Each call throws BadRequest for a fault of the sender's, and Error for one of the server's.
class Api {
 public:
  Api(const engine::Engine& shared, SnapshotCache& snapshots, WebhookNews& news)
      : engine_(shared), snapshots_(snapshots), news_(news) {}

  Reply document(std::string_view view, const dashboard::Query& query);
  /// `identity` names the job that a test report is from, with the keys of a record.
  Reply take_records(std::string_view body, const dashboard::Query& identity);
  /// `query` is such an identity, and has `retry=true` if the sender will run flakes again.
  Reply judge_job(std::string_view body, dashboard::Query query);
  /// Of GitHub's webhook. Events other than `workflow_job` and `workflow_run` are taken and dropped.
  Reply take_delivery(std::string_view event, std::string_view body);

 private:
  const engine::Engine& engine_;
  SnapshotCache& snapshots_;
  WebhookNews& news_;
  std::mutex gate_mutex_;  ///< each judgement holds the whole window in memory
};

}  // namespace flakecast::serve
