// A round is one scan that several workers share: each source, or each repository of one, is a share to fetch, and
// the analysis follows the last of them.
#pragma once

#include "model/source_report.hpp"
#include "store/connection.hpp"

namespace flakecast::store {

struct Share {
  std::string source;  ///< the scope of its state
  std::string repo;    ///< empty for the source as a whole
};

struct FetchedShare {
  model::SourceReport report{};
  model::Texts repos{};  ///< that the source has left to be fetched as shares of their own
};

/// The latest round.
struct RoundStatus {
  Time began = 0;
  Time ended = 0;
  int64_t unfetched = 0;  ///< shares, claimed or not

  bool is_open() const { return began && !ended; }
  bool awaits_analysis() const { return is_open() && unfetched == 0; }
};

/// Needs PostgreSQL. `begin` and `end` belong inside a transaction of the store.
class Rounds {
 public:
  explicit Rounds(Connection& connection) : connection_(connection) {}

  RoundStatus status();
  void begin(Time now, std::span<const std::string> sources);

  /// Claims a share that no other worker has, and saves what `fetch` makes of it. False if there is none.
  /// The claim lasts as long as the call, so `fetch` must write through another connection. If it throws, or this
  /// connection ends, the share is free again.
  bool fetch_a_share(const std::function<FetchedShare(const Share&)>& fetch);

  // A repository's verdicts go by their fingerprint, and are kept until the round ends.
  /// Null if another worker is weighing them.
  Lock try_claim_weighing(uint64_t fingerprint);
  bool has_weighed(uint64_t fingerprint);
  /// Empty if there are none.
  std::string load_weighed(uint64_t fingerprint);
  /// With no bytes, it only tells the others not to weigh them. Leaves any that are there. Needs no transaction.
  void save_weighed(uint64_t fingerprint, std::string_view verdicts);

  /// One for each source, made of its shares' reports.
  std::vector<model::SourceReport> reports();
  void end(Time now);

 private:
  Connection& connection_;
};

}  // namespace flakecast::store
