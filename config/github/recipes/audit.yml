# Scores flakecast on this repository each week, in the run's summary.
# It reads the store that the workflow from `flakecast init --github` keeps, and uses that one's variables.
name: audit

on:
  schedule:
    - cron: "17 6 * * 1"
  workflow_dispatch:

permissions:
  contents: read

env:
  FLAKECAST_STORE: /tmp/flakecast/flakecast.db

jobs:
  audit:
    runs-on: ubuntu-latest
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
      - run: flakecast audit --config .github/flakecast.yaml --format markdown >> "$GITHUB_STEP_SUMMARY"
