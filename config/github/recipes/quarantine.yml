# Leaves the costliest flaky tests out of the job that blocks, and runs the whole suite in one that does not, since
# a test earns its way back only by passing among the tests that it flaked among.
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
        part: [healthy, all]
    continue-on-error: ${{ matrix.part == 'all' }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: OWNER/flakecast@v0.1.0
        with:
          download-token: ${{ secrets.FLAKECAST_DOWNLOAD_TOKEN }}
          store: read
      - run: touch quarantine.py # while it is empty, as with no store, every test runs
      - name: Choose the tests
        if: matrix.part == 'healthy'
        run: flakecast quarantine --for pytest --config .github/flakecast.yaml > quarantine.py || true
      - run: python -m pytest -p quarantine --junitxml=report.xml
      - uses: actions/upload-artifact@v4 # v3 on Enterprise Server
        if: always()
        with:
          name: test-report-${{ matrix.part }}-${{ github.run_attempt }}
          path: report.xml
