#include "store/rounds.hpp"

#include <optional>

#include "store/documents.hpp"

// The members' names are the keys of the stored documents.
namespace flakecast::model {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(SourceReport, scope, title, failure, failed_whole, failed_repos,
                                                newest_record, repos, problems)

}  // namespace flakecast::model

namespace flakecast::store {

namespace {

constexpr std::string_view kAddShare = "INSERT INTO shares VALUES ($1, $2, '') ON CONFLICT DO NOTHING";

/// In the table `state`.
constexpr std::string_view kWeighedScope = "flakecast/weighed";

void add_repo_report(model::SourceReport& whole, const std::string& repo, model::SourceReport part) {
  if (whole.failure.empty()) whole.failure = part.failure;
  if (part.failed_whole) whole.failed_repos.insert(repo);
  whole.failed_repos.merge(part.failed_repos);
  whole.repos.merge(part.repos);
  whole.problems.insert(whole.problems.end(), part.problems.begin(), part.problems.end());
  whole.newest_record = std::max(whole.newest_record, part.newest_record);
}

}  // namespace

RoundStatus Rounds::status() {
  RoundStatus status;
  connection_.query("SELECT began, ended, (SELECT count(*) FROM shares WHERE report = '') FROM rounds", {},
                    [&](const Row& row) { status = {row.integer(0), row.integer(1), row.integer(2)}; });
  return status;
}

void Rounds::begin(Time now, std::span<const std::string> sources) {
  connection_.execute("DELETE FROM rounds");
  connection_.execute("INSERT INTO rounds VALUES ($1, 0)", {now});
  for (const std::string& source : sources) connection_.execute(kAddShare, {source, ""});
}

bool Rounds::fetch_a_share(const std::function<FetchedShare(const Share&)>& fetch) {
  std::optional<Share> share;
  connection_.transaction(Transaction::row_locks, [&] {
    // At random, so that a quota that runs out does not starve the same repositories in every round.
    connection_.query(
        "SELECT source, repo FROM shares WHERE report = '' ORDER BY random() LIMIT 1 FOR UPDATE SKIP LOCKED", {},
        [&](const Row& row) { share = Share{std::string(row.bytes(0)), std::string(row.bytes(1))}; });
    if (!share) return;
    const FetchedShare fetched = fetch(*share);
    for (const std::string& repo : fetched.repos) connection_.execute(kAddShare, {share->source, repo});
    connection_.execute("UPDATE shares SET report = $3 WHERE source = $1 AND repo = $2",
                        {share->source, share->repo, to_document(fetched.report)});
  });
  return share.has_value();
}

Lock Rounds::try_claim_weighing(uint64_t fingerprint) {
  return connection_.try_lock("weighing/" + std::to_string(fingerprint));
}

bool Rounds::has_weighed(uint64_t fingerprint) {
  bool found = false;
  connection_.query("SELECT 1 FROM state WHERE scope = $1 AND repo = '' AND name = $2",
                    {kWeighedScope, Blob{std::to_string(fingerprint)}}, [&](const Row&) { found = true; });
  return found;
}

std::string Rounds::load_weighed(uint64_t fingerprint) {
  std::string verdicts;
  connection_.query("SELECT value FROM state WHERE scope = $1 AND repo = '' AND name = $2",
                    {kWeighedScope, Blob{std::to_string(fingerprint)}},
                    [&](const Row& row) { verdicts = row.bytes(0); });
  return verdicts;
}

void Rounds::save_weighed(uint64_t fingerprint, std::string_view verdicts) {
  connection_.execute("INSERT INTO state VALUES ($1, '', $2, $3) ON CONFLICT DO NOTHING",
                      {kWeighedScope, Blob{std::to_string(fingerprint)}, Blob{verdicts}});
}

std::vector<model::SourceReport> Rounds::reports() {
  std::vector<model::SourceReport> reports;
  connection_.query("SELECT repo, report FROM shares ORDER BY source, repo", {}, [&](const Row& row) {
    auto report = from_document<model::SourceReport>(row.bytes(1));
    if (row.bytes(0).empty() || reports.empty()) {
      reports.push_back(std::move(report));
    } else {
      add_repo_report(reports.back(), std::string(row.bytes(0)), std::move(report));
    }
  });
  return reports;
}

void Rounds::end(Time now) {
  connection_.execute("DELETE FROM shares");
  connection_.execute("DELETE FROM state WHERE scope = $1", {kWeighedScope});
  connection_.execute("UPDATE rounds SET ended = $1", {now});
}

}  // namespace flakecast::store
