# A test job that stays green when each failure in it is inherited, or is a known flake that passes when run again.
# It asks a central `flakecast serve`: set the variable FLAKECAST_SERVER and the secret FLAKECAST_TOKEN. docs/gate.md
# has the changes for a store in the Actions cache. Replace OWNER as in the workflow from `flakecast init --github`.
name: ci

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - id: tests
        run: |
          python -m pytest --junitxml=report.xml && status=0 || status=$?
          echo "status=$status" >> "$GITHUB_OUTPUT"
      - uses: actions/upload-artifact@v4 # v3 on Enterprise Server
        with:
          name: test-report-${{ github.run_attempt }}
          path: report.xml
      - uses: OWNER/flakecast@v0.1.0
        with:
          download-token: ${{ secrets.FLAKECAST_DOWNLOAD_TOKEN }}
      - name: Gate
        env:
          FLAKECAST_SERVER: ${{ vars.FLAKECAST_SERVER }}
          FLAKECAST_TOKEN: ${{ secrets.FLAKECAST_TOKEN }}
          STATUS: ${{ steps.tests.outputs.status }}
        # A pull request from a fork gets no secrets, so its tests alone decide.
        run: |
          [ -n "$FLAKECAST_TOKEN" ] || exit "$STATUS"
          flakecast gate report.xml --exit-status "$STATUS" --retry "python -m pytest" \
            --server "$FLAKECAST_SERVER" --record --allow-offline
