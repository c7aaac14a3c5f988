# Scans this repository's CI, and alerts to Slack. In the repository's settings, set:
#   the secret SLACK_WEBHOOK_URL        a Slack incoming webhook
#   the variable FLAKECAST_REPOSITORY   owner/name of the repository that has flakecast's releases
#   the variable FLAKECAST_TAG          optional: the release; by default the latest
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

env:
  FLAKECAST_STORE: /tmp/flakecast/flakecast.db

jobs:
  scan:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          sparse-checkout: .github
          persist-credentials: false
      - name: Install flakecast
        env:
          GH_TOKEN: ${{ github.token }}
          FROM: ${{ vars.FLAKECAST_REPOSITORY }}
          TAG: ${{ vars.FLAKECAST_TAG }}
        run: |
          gh release download ${TAG:+"$TAG"} --repo "$FROM" --pattern "*-$(uname -m).tar.gz" --output - |
            sudo tar --extract --gzip --strip-components=1 --no-overwrite-dir --directory /usr/local
      - uses: actions/cache/restore@v4
        with:
          path: /tmp/flakecast
          key: flakecast-store-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: flakecast-store-
      - name: Scan
        id: scan
        env:
          GITHUB_TOKEN: ${{ github.token }}
          SLACK_WEBHOOK_URL: ${{ secrets.SLACK_WEBHOOK_URL }}
        # Status 3 is a scan that was done in part, which the next one makes up for.
        run: |
          mkdir -p /tmp/flakecast
          flakecast scan --config .github/flakecast.yaml --format markdown >> "$GITHUB_STEP_SUMMARY" || [ $? -eq 3 ]
      - uses: actions/cache/save@v4
        if: always() && steps.scan.outcome != 'skipped'
        with:
          path: /tmp/flakecast
          key: flakecast-store-${{ github.run_id }}-${{ github.run_attempt }}
