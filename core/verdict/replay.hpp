#pragma once

#include <functional>
#include <queue>

#include "verdict/evidence/story_forecast.hpp"

namespace flakecast::verdict {

/// Holds the beliefs about one repository, and decides which red is weighed when. Each rests on its neighbours'
/// weights, so each is weighed more than once.
class Replay {
 public:
  Replay(const index::Observations& seen, const parameters::Parameters& parameters);
  Replay(const Replay&) = delete;
  Replay& operator=(const Replay&) = delete;

  /// Goes through the records in the order in which they finished. Calls `arrived` for each, once the reds of that
  /// moment have been weighed on the past alone. Earlier reds are weighed again as later records bear on them.
  void run(const std::function<void(RecordId)>& arrived);
  /// After `run`: weighs every red on the whole history, until the weights settle.
  void reweigh_with_hindsight();

  /// As of the record that has just arrived, or else of the whole history.
  evidence::Context context_of(const index::Red& red) const {
    return {parameters_, seen_, reader_, rates_, horizon_, red};
  }

 private:
  RecordId end_in_whole() const;
  void find_direct_verdict(const index::Red& red);
  void update(const index::Red& red);
  void mark_related_reds(RecordId id);
  /// False if none was due.
  bool update_due_reds();
  void weigh_new_reds(std::vector<const index::Red*>& reds);

  const parameters::Parameters& parameters_;
  const index::Observations& seen_;
  const History& history_;
  index::Horizon horizon_{};
  evidence::Beliefs beliefs_;
  const evidence::BeliefReader reader_{beliefs_};
  evidence::RepositoryRates rates_;
  evidence::StoryForecast forecast_;

  std::vector<std::vector<RecordId>> weighed_of_revision_;
  std::vector<RecordId> due_;  ///< in any order, and with repeats
  using Reminder = std::pair<Time, RecordId>;
  std::priority_queue<Reminder, std::vector<Reminder>, std::greater<>> reminders_;
};

}  // namespace flakecast::verdict
