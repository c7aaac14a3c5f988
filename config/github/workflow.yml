# Scans this repository's CI, and alerts to Slack. In the repository's settings, set:
#   the secret SLACK_WEBHOOK_URL        a Slack incoming webhook
#   the variable FLAKECAST_REPOSITORY   owner/name of the repository to build flakecast from
#   the variable FLAKECAST_REF          optional: its tag or commit
# The store lives in the Actions cache. If GitHub evicts it, the next scan starts afresh and sends one digest.
name: flakecast

on:
  schedule:
    - cron: "7,37 * * * *"
  workflow_dispatch:

permissions:
  actions: read
  checks: read
  contents: read

# Two scans from one saved store would each send the same alerts.
concurrency:
  group: flakecast
  cancel-in-progress: false

jobs:
  scan:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 45
    env:
      FLAKECAST_STORE: /var/lib/flakecast/flakecast.db
    steps:
      - run: apt-get update -qq && apt-get install -y -qq --no-install-recommends ca-certificates git zstd
      - uses: actions/checkout@v4
        with:
          sparse-checkout: .github
          persist-credentials: false
      - uses: actions/checkout@v4
        with:
          repository: ${{ vars.FLAKECAST_REPOSITORY }}
          ref: ${{ vars.FLAKECAST_REF }}
          path: flakecast
          persist-credentials: false

      - id: version
        run: echo "commit=$(git -C flakecast rev-parse HEAD)" >> "$GITHUB_OUTPUT"
      - uses: actions/cache@v4
        with:
          path: /var/cache/flakecast
          key: flakecast-build-${{ steps.version.outputs.commit }}
      - name: Build flakecast
        run: CCACHE_DIR=/var/cache/flakecast flakecast/dev build

      - uses: actions/cache/restore@v4
        with:
          path: /var/lib/flakecast
          key: flakecast-store-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: flakecast-store-
      - name: Scan
        id: scan
        env:
          GITHUB_TOKEN: ${{ github.token }}
          SLACK_WEBHOOK_URL: ${{ secrets.SLACK_WEBHOOK_URL }}
        # Status 3 is a scan that was done in part, which the next one makes up for.
        run: |
          mkdir -p /var/lib/flakecast
          flakecast/build/flakecast scan --config .github/flakecast.yaml --format markdown >> "$GITHUB_STEP_SUMMARY" ||
            [ $? -eq 3 ]
      - uses: actions/cache/save@v4
        if: always() && steps.scan.outcome != 'skipped'
        with:
          path: /var/lib/flakecast
          key: flakecast-store-${{ github.run_id }}-${{ github.run_attempt }}
