#include "verdict/evidence/own_commits.hpp"

namespace flakecast::verdict::evidence {

void observe_own_commits(const Context& context, const RevisionReader& reader, inference::CodeEvidence& evidence,
                         Counts& counts) {
  if (context.revision().place == place::trunk) return;
  const Parameters& p = context.parameters;
  const auto commits = context.seen.revisions.of_change(context.revision().change);
  const ptrdiff_t own = std::ranges::lower_bound(commits, context.links().revision) - commits.begin();
  for (const int direction : {-1, 1}) {
    std::vector<stats::Step>& steps = evidence.own_commits[direction > 0];
    for (ptrdiff_t at = own + direction;
         at >= 0 && at < std::ssize(commits) && steps.size() < p.count("limits.own_commits_each_side"_p);
         at += direction) {
      if (direction > 0 && context.history().revisions()[commits[at]].created_at > context.horizon.now) break;
      const RevisionResults results = reader.read(commits[at]);
      if (!results.ran()) continue;
      steps.push_back({results.net(results.either(p), results.failure ? results.failure->trunk_odds : 0),
                       p["change.next_commit_fixes"_p]});
      if (steps.size() == 1 && results.failure && results.either(p) > 1) ++counts.own_commits_failed;
    }
  }
}

}  // namespace flakecast::verdict::evidence
