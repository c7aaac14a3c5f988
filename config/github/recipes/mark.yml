# Pushes a mark to a branch, for people who have no copy of flakecast. A link in the run's summary opens its pull
# request: by default a workflow may not open one itself.
# It reads the store that the workflow from `flakecast init --github` keeps. Replace OWNER as in that one.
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
      fixed:
        description: In place of a verdict, the commit that fixed the test

permissions:
  contents: write

jobs:
  mark:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: OWNER/flakecast@v0.1.0
        with:
          download-token: ${{ secrets.FLAKECAST_DOWNLOAD_TOKEN }}
          store: read
      - env:
          WHAT: ${{ inputs.what }}
          VERDICT: ${{ inputs.verdict }}
          UNTIL: ${{ inputs.until }}
          FIXED: ${{ inputs.fixed }}
        run: |
          if [ -n "$FIXED" ]; then
            flakecast mark --config .github/flakecast.yaml --fixed "$FIXED" -- "$WHAT"
            VERDICT=fixed
          else
            flakecast mark --config .github/flakecast.yaml --as "$VERDICT" --until "$UNTIL" -- "$WHAT"
          fi
          branch=mark-$GITHUB_RUN_ID-$GITHUB_RUN_ATTEMPT
          git switch --create "$branch"
          git add .github/flakecast-marks.yaml
          git -c user.name="$GITHUB_ACTOR" -c user.email="$GITHUB_ACTOR@users.noreply.github.com" \
            commit --message "Mark a failure as $VERDICT"
          git push origin HEAD
          link="$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/compare/$GITHUB_REF_NAME...$branch?expand=1"
          echo "The mark is pushed. [Open its pull request]($link)." >> "$GITHUB_STEP_SUMMARY"
