#!/usr/bin/env bash
# run.sh ARGUMENTS: runs flakecast with these words. xargs honours their quotes and, unlike a shell, expands nothing.
set -euo pipefail

words=$(xargs printf '%s\n' <<<"$1")
mapfile -t arguments <<<"$words"
exec flakecast "${arguments[@]}"
