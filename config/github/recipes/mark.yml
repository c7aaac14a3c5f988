# Proposes a mark as a pull request, for people who have no copy of flakecast.
# It reads the store that the workflow from `flakecast init --github` keeps, and uses that one's variables.
name: mark

on:
  workflow_dispatch:
    inputs:
      what:
        description: A run or a test
        required: true
      verdict:
        type: choice
        options: [flaky, broken, inherited, infra]
      until:
        default: 14d

permissions:
  contents: write
  pull-requests: write

env:
  FLAKECAST_STORE: /tmp/flakecast/flakecast.db

jobs:
  mark:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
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
      - env:
          GH_TOKEN: ${{ github.token }}
          WHAT: ${{ inputs.what }}
          VERDICT: ${{ inputs.verdict }}
          UNTIL: ${{ inputs.until }}
        run: |
          flakecast mark --config .github/flakecast.yaml --as "$VERDICT" --until "$UNTIL" -- "$WHAT"
          git switch --create "mark-$GITHUB_RUN_ID"
          git add .github/flakecast-marks.yaml
          git -c user.name="$GITHUB_ACTOR" -c user.email="$GITHUB_ACTOR@users.noreply.github.com" \
            commit --message "Mark a failure as $VERDICT"
          git push origin HEAD
          gh pr create --fill --head "mark-$GITHUB_RUN_ID"
