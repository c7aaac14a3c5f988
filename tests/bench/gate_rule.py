"""Scores the gate's rule on the lab's simulated histories, blind, and prints a Markdown table."""

import argparse
import json
import tempfile
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from accuracy import ROOT, print_table, printed, simulate

GROUPS = {"broken": ["broken"], "flaky or inherited": ["flaky", "inherited"], "infra": ["infra"]}


class Kind(NamedTuple):
    """Of a failed job."""

    verdict: str  # the true one
    has_tests: bool
    repeats: bool
    excused: bool


def key_of(job: dict) -> tuple:
    return job["run_id"], job["attempt"], job["job"]


def repeating_jobs(history: Path) -> set[tuple]:
    """Those that fail a test which an earlier job failed on the same pull request or commit."""
    failed: set[tuple] = set()
    repeating = set()
    for job in sorted(map(json.loads, history.read_text().splitlines()), key=lambda job: job["finished_at"]):
        own = {(job["repo"], job.get("pr") or job.get("commit"), test["name"])
               for test in job.get("tests", ()) if test["outcome"] == "fail"}
        if own & failed:
            repeating.add(key_of(job))
        failed |= own
    return repeating


def tally(program, folder):
    """Counts the failed jobs by their kind."""
    right = {key_of(red): red["verdict"] for red in json.loads((folder / "truth.json").read_text())["reds"]}
    repeating = repeating_jobs(folder / "history.jsonl")
    blind = printed(program, "verdicts", folder / "history.jsonl", "--blind", "--format", "json")
    return Counter(Kind(right[key_of(line)], bool(line["tests"]), key_of(line) in repeating, line["excused"])
                   for line in map(json.loads, blind.splitlines()))


def let_through(counts, verdicts, counts_if=lambda kind: True):
    """How many, and of how many."""
    meant = [kind for kind in counts if kind.verdict in verdicts and counts_if(kind)]
    return sum(counts[kind] for kind in meant if kind.excused), sum(counts[kind] for kind in meant)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("profile", nargs="?", default="team")
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    parser.add_argument("--program", type=Path, default=ROOT / "build/flakecast")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        counts = sum((tally(args.program, simulate(args.profile, seed, Path(scratch))) for seed in args.seeds),
                     Counter())

    def cell(through, jobs):
        return f"{through:,} of {jobs:,} ({through / max(jobs, 1):.2%})"

    print_table([["Truly", "Let through", "Of those with a failing test", "Of first failures on a change"]] + [
        [name, cell(*let_through(counts, verdicts)), cell(*let_through(counts, verdicts, lambda kind: kind.has_tests)),
         cell(*let_through(counts, verdicts, lambda kind: not kind.repeats))]
        for name, verdicts in GROUPS.items()])


if __name__ == "__main__":
    main()
