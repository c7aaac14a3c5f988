#!/usr/bin/env bash
# install.sh OWNER/NAME TAG: unpacks that release for the later steps of a GitHub Actions job.
set -euo pipefail
repository=$1 tag=$2

cd "$(mktemp -d "$RUNNER_TEMP/flakecast.XXXXXX")"
if ! gh release download "$tag" --repo "$repository" --pattern "flakecast-*-linux-$(uname -m).tar.gz*"; then
  echo "::error::No release $tag of $repository can be downloaded for $(uname -m). Name a tag in the input \"version\"."
  exit 1
fi
sha256sum --check --quiet ./*.tar.gz.sha256
tar --extract --strip-components=1 --file ./*.tar.gz
bin/flakecast --version
echo "$PWD/bin" >>"$GITHUB_PATH"
