# Bounds on the work for one red, which keep the time in step with the length of the history. Set by judgement.

limits:
  runs_back: 200                    # in a series, when looking for its passes
  own_runs_back: 50                 # of the same job on the same change
  failures_each_side: 48            # of the same test or job, for its flake rate
  joint_failures_each_side: 12      # for how often two tests flake together
  revisions_each_side: 24
  own_commits_each_side: 3
  machine_jobs_each_side: 40
  faintest_reach: 1e-4              # a walk ends where passes have made a fault that extends so far this unlikely
  results_each_side: 64             # of one test or job on one revision, over all its platforms and tries
  reds_each_side: 128               # of one run or revision
  siblings: 3                       # other failed jobs of the revision
  tests_weighed: 32                 # of one job; the rest take the odds of the last
  ordinary_tests_weighed: 4         # of those with the job's usual message and no failure nearby
  related_reds: 16                  # of its revision, that a new record has weighed again

replay:
  weigh_again_after: [1h, 1d]       # to take in what the jobs after a red did
  clear_above: 0.995                # a red that one story explains this well is weighed again only on direct evidence

hindsight:                          # how far a red moves is the sum of the changes in its weights
  most_rounds: 6
  unsettled_above: 0.2              # the rounds end when few reds move further
  unsettled_share: 0.003            # that few
  least_piece: 4096                 # the fewest reds that are weighed in order, while other pieces stand still
