# Keeps one comment on each red pull request.
# It takes the place of the workflow from `flakecast init --github`. In .github/flakecast.yaml, under `sinks`:
#   comments: {type: github_comment}
name: flakecast

on:
  # This runs the default branch's code, never the pull request's.
  workflow_run:
    workflows: [ci]
    types: [completed]
  schedule:
    - cron: "7,37 * * * *"

permissions:
  actions: read
  checks: read
  contents: read
  pull-requests: write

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
