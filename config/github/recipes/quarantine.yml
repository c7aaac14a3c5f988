# Leaves the costliest flaky tests out of the job that blocks, and runs them in one that does not.
# It reads the store that the workflow from `flakecast init --github` keeps, and uses that one's variables.
name: ci

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

env:
  FLAKECAST_STORE: /tmp/flakecast/flakecast.db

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
      - name: Choose the tests
        env:
          ONLY: ${{ matrix.part == 'quarantined' && '--only' || '' }}
        # With no store the file stays empty, and every test runs.
        run: flakecast quarantine --for pytest ${ONLY:+"$ONLY"} --config .github/flakecast.yaml > quarantine.py || true
      - run: python -m pytest -p quarantine --junitxml=report.xml
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: test-report-${{ matrix.part }}-${{ github.run_attempt }}
          path: report.xml
