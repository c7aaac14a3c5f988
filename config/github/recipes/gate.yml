# A test job that stays green when every failure in it is flaky or inherited.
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
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - id: tests
        run: |
          python -m pytest --junitxml=report.xml && status=0 || status=$?
          echo "status=$status" >> "$GITHUB_OUTPUT"
      - uses: actions/upload-artifact@v4
        with:
          name: test-report-${{ github.run_attempt }}
          path: report.xml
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
      - name: Gate
        env:
          GITHUB_TOKEN: ${{ github.token }}
          STATUS: ${{ steps.tests.outputs.status }}
        # The trunk stays red, so that its failures are still learnt from.
        run: |
          [ "$GITHUB_EVENT_NAME" = pull_request ] || exit "$STATUS"
          flakecast gate report.xml --exit-status "$STATUS" --config .github/flakecast.yaml
