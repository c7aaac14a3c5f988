#pragma once

#include <deque>

#include "run_cache.hpp"
#include "run_fetcher.hpp"

namespace flakecast::github {

struct CrawlPlan {
  Time since;
  Time now;
  std::vector<std::string> workflows;  ///< names or file names; empty for all
  std::vector<std::string> branches;
  /// Empty to go by the saved cursors and emit only what is new. Otherwise everything is emitted, and finished runs
  /// come from the cache of this owner.
  std::string cache_owner;
};

/// Reads one repository's runs, newest first, a little at a time.
///
/// GitHub cannot list what changed, and caps a list at 1,000 runs. So runs are listed in fixed spans of their creation
/// time, halved until they fit. A span's address never changes, so its ETag shows for free that no run in it has.
/// Each span has a cursor: the version of each run that was emitted, and its pages' ETags once all of them were.
class Crawl {
 public:
  Crawl(std::string repo, const CrawlPlan& plan, Api& api, RunFetcher& fetcher, const Host& host);

  /// Lists one span, or emits one batch of runs. False when there is nothing left. Throws Halt or Refusal.
  bool step();

  const std::string& repo() const { return repo_; }
  size_t runs_read() const { return runs_read_; }
  size_t runs_skipped() const { return runs_skipped_; }
  /// How far back it has come, as a sentence.
  std::string progress() const;

 private:
  struct Span {
    Time first;
    Time length;
  };

  void list_span();
  bool is_unchanged();
  bool is_wanted(const Json& run) const;
  void split_span();
  FetchedRun fetch_or_recall(const Json& run);
  void emit_batch();
  void save(const TableBuilder& batch);
  std::string cursor_key() const;

  std::string repo_;
  const CrawlPlan& plan_;
  Api& api_;
  RunFetcher& fetcher_;
  const Host& host_;
  std::optional<RunCache> cache_;
  std::vector<Span> spans_;  ///< the newest last

  Span span_{};
  Json cursor_;
  Json pages_;  ///< for the cursor, once every run of the span has been emitted
  std::deque<Json> pending_;
  size_t runs_read_ = 0;
  size_t runs_skipped_ = 0;
  Time reached_ = 0;
};

}  // namespace flakecast::github
