# Every setting, at its default. One that has no default is shown as a comment, with an example.
# Copy only what you want to change. `flakecast plugins list` has the options of each source, detector and sink.

# What to read when a command names no input. Each entry has a plugin's name as `type`, perhaps a `path`, and that
# plugin's options. When a command does name inputs, the first entry of each type only lends them its options.
# sources: [{type: records, path: nightly.csv, date_order: day_first}]
# trunk: main                   # without it, the branch that most `push` and `schedule` runs are on
# rules: [team-rules/]          # read after the shipped ones, and before those of --rules
# marks: flakecast-marks.yaml   # the verdicts that people have overruled; this name, beside the config, by default

# plugin_dirs: [plugins/]       # loaded after the shipped plugins
# Every detector that loads runs, unless it is switched off or lacks a required option.
# With `type`, one plugin can run under several names.
# detectors: {slowdown: {enabled: false}, runner_outage: {least_jobs: 5}}
detector_timeout: 1h            # past it, a detector's results are dropped and the scan is done in part; 0s for none

# store: flakecast.db           # or postgresql://…; a config with `sinks` or a `schedule` gets this file by default
window: 90d                     # how far back a scan of the store looks
# retention: 730d               # without it, nothing is deleted
lock_timeout: 60s               # how long to wait for another process that is using the store

# When `serve` scans: this form, five cron fields in UTC, or @hourly, @daily, @weekly or @monthly.
schedule: every 15m

# sinks: {log: {type: file, path: alerts.jsonl}}    # `enabled: false` turns one off
# docs/alerting.md shows `routes`, `owners`, `codeowners` and `contacts`.

alerts:
  # How long after its last red a resolved finding is announced, and how long one that vanished must stay away.
  # A cause that has paused before waits twice its longest pause, up to 24 holds.
  hold: 1h
  flaky_hold: 7d                # how long a flaky test or job must stay resolved
  reopen: 3d                    # how soon a cause must come back to keep its id
  # remind: {critical: 1d}      # by severity; 0s for none. This is the default, except that flakes remind weekly
  storm: 10                     # more alerts than this for one sink in one scan become a digest
  daily: 0 9 * * *              # when the digests fall due, in UTC
  weekly: 0 9 * * mon
  run_expiry: 2h                # how long after its last job a run is still sent to the sinks that act on runs
  timeout: 30s                  # for one delivery
  source_failures: 3            # failed scans in a row that make a `source_failing` incident
  source_silence: 4d            # time with no new record that makes a `source_silent` incident; 0s for never

gate:
  excuse: [flaky, inherited]    # the verdicts that excuse a failure; you may add infra
  confidence: 0.9               # how sure such a verdict must be
  least_tests: 0.9              # the share of its usual tests that a job with failures must have run
  trust_plugins: false          # true lets a plugin's clue count towards an excuse
  most_retries: 10              # of one test, with --retry

quarantine:
  alerts: false                 # true tells when a test enters, overstays and leaves
  least_reds: 3                 # the red jobs that a test must have cost
  most: 50                      # the most tests that it holds
  deadline: 30d                 # how long a test may stay
  # since: "2026-06-01"         # when the team began to use it; no entry is older, so old flakes do not start overdue

serve:
  max_body_mb: 32               # the largest push, after unpacking
  # url: https://ci.example.com    # where people reach it; alerts and GitHub comments then link to its pages
  # A token has 16 or more letters, digits and -._~+/=, as from `openssl rand -hex 32`.
  # token: "${FLAKECAST_TOKEN}"    # may do everything, under the name "token"
  # tokens: {shop-ci: {token: "${SHOP_CI_TOKEN}", can: [push, read], repos: [example/shop]}}
  # tls: {certificate: cert.pem, key: key.pem}    # the certificate with its chain, and a key with no password
  # webhook_secret: "${FLAKECAST_WEBHOOK_SECRET}"    # 16 characters or more, with which GitHub signs its deliveries
  # Further names to accept in the Host header, besides loopback, the listening address and the one in `url`.
  # Off loopback, any IP address is accepted too.
  # hosts: [flakecast.internal.example]
