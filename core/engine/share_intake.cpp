#include "engine/share_intake.hpp"

#include <flakecast/text.hpp>

namespace flakecast {

PluginState ShareIntake::recall(const std::string& scope) {
  if (repo_.empty()) {
    recalled_ = store_.load_state(scope);
    recalled_["flakecast.list_repos"] = "true";
  } else {
    recalled_ = store_.load_state(scope, repo_);
    recalled_["flakecast.only_repo"] = repo_;
  }
  return recalled_;
}

void ShareIntake::remember(const std::string& scope, const PluginState& state) {
  PluginState changed;
  std::ranges::set_difference(state, recalled_, std::inserter(changed, changed.end()));
  if (const auto listed = changed.extract("flakecast.repos")) {
    for (const std::string_view repo : split(listed.mapped(), '\n')) {
      if (!repo.empty()) repos_left_.emplace(repo);
    }
  }
  next_.remember(scope, changed);
}

}  // namespace flakecast
