# Leaves the costliest flaky tests out of the job that blocks, and runs them in one that does not.
# It reads the store that the workflow from `flakecast init --github` keeps. Replace OWNER as in that one.
# To hear when a test enters, overstays and leaves, add `quarantine: {alerts: true}` to .github/flakecast.yaml.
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
    strategy:
      fail-fast: false
      matrix:
        part: [healthy, quarantined]
    continue-on-error: ${{ matrix.part == 'quarantined' }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: OWNER/flakecast@v0.1.0
        with:
          download-token: ${{ secrets.FLAKECAST_DOWNLOAD_TOKEN }}
          store: read
      - name: Choose the tests
        env:
          ONLY: ${{ matrix.part == 'quarantined' && '--only' || '' }}
        # With no store the file stays empty, and every test runs.
        run: flakecast quarantine --for pytest ${ONLY:+"$ONLY"} --config .github/flakecast.yaml > quarantine.py || true
      - run: python -m pytest -p quarantine --junitxml=report.xml
      - uses: actions/upload-artifact@v4 # v3 on Enterprise Server
        if: always()
        with:
          name: test-report-${{ matrix.part }}-${{ github.run_attempt }}
          path: report.xml
