#pragma once

#include <functional>
#include <queue>
#include <set>

#include "verdict/experience.hpp"
#include "verdict/structure.hpp"

namespace flakecast {

/// Decides which case is weighed when. Cases lean on each other's weights, so each is weighed more than once.
class Deliberation {
 public:
  explicit Deliberation(Casebook& casebook);

  /// Goes through the records in the order in which they finished. Calls `arrived` for each, once the reds of that
  /// moment have been weighed on the past alone. Earlier reds are weighed again as news of them comes in.
  void replay(const std::function<void(RecordId, Horizon)>& arrived);

  /// After `replay`: weighs every red on the whole history, until the weights settle. Returns that horizon.
  Horizon reconsider();

 private:
  void settle(Case& red, Horizon horizon) const;
  /// Returns how far the weights moved.
  double review(Case& red, Horizon horizon);
  void note_news(RecordId id);
  /// False if nothing was due.
  bool review_due(Horizon horizon);

  Casebook& casebook_;
  const History& history_;
  Structure structure_;
  Experience experience_;

  /// The weighed reds of each revision so far, and those of them that a later record bears on.
  std::vector<std::vector<RecordId>> reds_of_revision_;
  std::set<RecordId> stale_;
  std::priority_queue<Shift, std::vector<Shift>, std::greater<>> appointments_;
};

}  // namespace flakecast
