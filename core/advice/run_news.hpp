// The runs that sinks on the `run` topic should hear of.
#pragma once

#include "advice/run_story.hpp"

namespace flakecast {

/// A run that has ended, with all that a sink needs in order to act on it.
struct RunNews {
  RunStory story;
  int64_t pull_request = 0;
  std::optional<RunStory> pull_request_story{};  ///< of its latest runs, in every workflow
  bool superseded = false;                       ///< the same workflow has a newer run on its change or branch
  bool publishes = false;
  std::vector<std::string> pools_in_outage{};  ///< among those of its reds
};

/// Those that ended after `since` and had a red, or whose pull request has had one. Oldest first.
std::vector<RunNews> gather_run_news(const Judged& judged, Time since);

}  // namespace flakecast
