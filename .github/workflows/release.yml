# Pushing a tag such as v0.1.0 tests that commit, and publishes its .deb and .tar.gz as a release.
name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  package:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 90
    steps:
      - run: apt-get update -qq && apt-get install -y -qq --no-install-recommends ca-certificates git
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: ./dev test
      - name: Check that the tag is the program's version
        run: test "$(build/flakecast --version)" = "flakecast ${GITHUB_REF_NAME#v}"
      - run: ./dev package
      - uses: actions/upload-artifact@v4
        with:
          name: packages
          path: build/packages/flakecast*
          if-no-files-found: error

  publish:
    needs: package
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: packages
          path: packages
      - name: Try the .tar.gz on the system where the action runs
        run: |
          tar --extract --strip-components=1 --file packages/*.tar.gz
          bin/flakecast scan share/flakecast/demo/history.jsonl.gz
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" packages/* --repo "$GITHUB_REPOSITORY" --verify-tag --generate-notes
