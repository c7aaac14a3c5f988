"""Scores verdicts on simulated histories that are dealt out to six repositories, with pools shared and kept apart."""

import argparse
import json
import tempfile
import zlib
from collections import Counter
from pathlib import Path

from accuracy import ROOT, print_table, printed, simulate
from speed import records_in


def dealt_out(record, shares_machines):
    """A pull request stays in one repository. Its jobs keep their times, so an outage strikes them all."""
    repo = f"example/part{zlib.crc32(str(record.get('pr') or record['run_id']).encode()) % 6}"
    machines = {key: f"{repo} {record[key]}" for key in ("pool", "runner") if key in record and not shares_machines}
    return {**record, "repo": repo, **machines}


def count_verdicts(program, folder, shares_machines, flags):
    """By the true verdict and the one given."""
    truth = json.loads((folder / "truth.json").read_text())["reds"]
    right = {(red["run_id"], red["attempt"], red["job"]): red["verdict"] for red in truth}
    file = folder / "dealt.jsonl"
    file.write_text("".join(json.dumps(dealt_out(record, shares_machines)) + "\n"
                            for record in records_in(folder / "history.jsonl")))
    lines = map(json.loads, printed(program, "verdicts", file, "--format", "json", *flags).splitlines())
    return Counter((right[line["run_id"], line["attempt"], line["job"]], line["verdict"])
                   for line in lines if line["outcome"] == "fail")


def figures(counts):
    def total(holds):
        return sum(count for (true, given), count in counts.items() if holds(true, given))

    found = counts["infra", "infra"]
    return [total(lambda true, given: true == given) / counts.total(),
            found / total(lambda true, _: true == "infra"), found / total(lambda _, given: given == "infra"),
            counts["broken", "infra"] / total(lambda true, _: true == "broken")]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("profiles", nargs="*", default=["jobs-only", "no-messages"])
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--programs", type=Path, nargs="+", default=[ROOT / "build/flakecast"])
    args = parser.parse_args()
    rows = [["Program", "Machines", "Mode", "Right", "`infra` found", "`infra` right", "`broken` called `infra`"]]
    with tempfile.TemporaryDirectory() as scratch:
        folders = [simulate(profile, seed, Path(scratch, f"{profile}-{seed}"))
                   for profile in args.profiles for seed in args.seeds]
        for program in args.programs:
            for machines in ("shared", "apart"):
                for mode, flags in (("hindsight", []), ("blind", ["--blind"])):
                    counts = sum((count_verdicts(program, folder, machines == "shared", flags) for folder in folders),
                                 Counter())
                    rows.append([str(program), machines, mode, *(f"{figure:.3f}" for figure in figures(counts))])
    print_table(rows)


if __name__ == "__main__":
    main()
