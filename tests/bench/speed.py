"""Times whole commands and their peak memory beside a parse-only pass and the lab's baseline, as Markdown tables."""

import argparse
import csv
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from datetime import datetime, timedelta
from pathlib import Path
from statistics import median
from typing import NamedTuple

from accuracy import LAB, ROOT, print_table, printed

FLAT_COLUMNS = ["repo", "workflow", "run_id", "attempt", "job", "branch", "commit", "finished_at"]


class Cost(NamedTuple):
    seconds: float
    megabytes: float

    def cells(self):
        return [f"{self.seconds:.2f} s", f"{self.megabytes:.0f} MB"]


def run_once(command):
    # A child of this process would count this one's memory as its own.
    start = time.perf_counter()
    done = subprocess.run(["time", "--format=%M", *map(str, command)], stdout=subprocess.DEVNULL,
                          stderr=subprocess.PIPE, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return Cost(time.perf_counter() - start, int(done.stderr.split()[-1]) * 1024 / 1e6)


def records_in(file):
    with file.open() as lines:
        yield from map(json.loads, lines)


def write_flat_csv(history, file):
    with file.open("w", newline="") as out:
        rows = csv.writer(out, lineterminator="\n")
        rows.writerow([*FLAT_COLUMNS, "test", "outcome"])
        for record in records_in(history):
            cells = [record.get(column) for column in FLAT_COLUMNS]
            rows.writerows([*cells, test["name"], test["outcome"]] for test in record.get("tests", []))


def write_narrow_csv(history, file):
    """The three columns that flip-rate tools read."""
    with file.open("w", newline="") as out:
        rows = csv.writer(out, lineterminator="\n")
        rows.writerow(["timestamp", "test_identifier", "test_status"])
        for record in records_in(history):
            rows.writerows([record["finished_at"], test["name"], test["outcome"]] for test in record.get("tests", []))


def write_reports(count, folder):
    luck = random.Random(1)
    for number in range(count):
        cases = "".join(f'<testcase classname="suite" name="test_{index}" time="0.1">'
                        f'{"<failure/>" * (index < 2 and luck.random() < 0.02)}</testcase>' for index in range(20))
        file = folder / f"{number // 1000}/{number}.xml"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f'<testsuite timestamp="{datetime(2026, 1, 1) + timedelta(minutes=number):%FT%T}">{cases}'
                        "</testsuite>")


class Bench:
    def __init__(self, build, folder, runs):
        self.program, self.parser, self.folder, self.runs = build / "flakecast", build / "parse_only", folder, runs

    def made(self, name, write):
        """Inputs are kept, since making them takes longer than the benchmark."""
        path, draft = self.folder / name, self.folder / "draft"
        if not path.exists():
            print(f"making {name}", file=sys.stderr)
            write(draft)
            draft.rename(path)
        return path

    def history(self, profile, **settings):
        flags = [flag for key, value in settings.items() for flag in ("--set", f"{key}={value}")]
        folder = self.made("-".join([profile, *flags[1::2]]), lambda draft: printed(
            sys.executable, "-B", LAB / "simulate.py", profile, draft, "--seed", 1, *flags))
        return folder / "history.jsonl"

    def cost(self, *command, before=lambda: None):
        """The median of the runs, after one that fills the page cache."""
        costs = [(before(), run_once(command))[1] for _ in range(self.runs + 1)][1:]
        return Cost(*map(median, zip(*costs)))

    def scan(self, path):
        return self.cost(self.program, "scan", path)

    def on_store(self, large):
        """Yields what is timed, its cost and its target."""
        store, saved, news = (self.folder / name for name in ("ci.db", "saved.db", "news.jsonl"))
        config = self.folder / "flakecast.yaml"
        config.write_text(json.dumps({"store": store.name, "sources": [{"type": "records", "path": news.name}],
                                      "sinks": {"log": {"type": "file", "path": "alerts.jsonl"}}}))

        def reset(copy_of=None):
            for file in self.folder.glob("ci.db*"):
                file.unlink()
            if copy_of:
                shutil.copy(copy_of, store)

        ingest = self.cost(self.program, "ingest", large, "--config", config, before=reset)
        yield "first `ingest` of `large`", ingest, 3
        with large.open("rb") as file:
            file.seek(-(20 << 20), os.SEEK_END)
            tail = [json.loads(line) for line in file.readlines()[1:]]
        job = next(record for record in reversed(tail) if record.get("tests"))
        run = [record for record in tail if record["run_id"] == job["run_id"]]
        shared = ["--config", config, "--now", max(record["finished_at"] for record in tail)]
        news.write_text("".join(json.dumps(record) + "\n" for record in run))
        printed(self.program, "scan", *shared)
        shutil.copy(store, saved)
        news.write_text("".join(json.dumps({**record, "run_id": "1", "commit": "new"}) + "\n" for record in run))
        scheduled = self.cost(self.program, "scan", *shared, before=lambda: reset(saved))
        yield "scheduled `scan` of that store after one new run", scheduled, 0.5
        yield "`explain` of a run in that store", self.cost(self.program, "explain", job["run_id"], *shared), None
        report = self.folder / "report.xml"
        cases = "".join(f'<testcase name="{test["name"]}"/>' for test in job["tests"])
        report.write_text(f"<testsuite>{cases}</testsuite>")
        yield "`gate` against that store", self.cost(self.program, "gate", report, "--job", job["job"], *shared), None

    def speed(self):
        rows = [["Work", "Time", "Memory", "Times the parse-only pass", "Target"]]
        for profile in ("large", "team"):
            history = self.history(profile)
            parse = self.cost(self.parser, history)
            work = [(f"Parse-only pass over `{profile}`", parse, None),
                    (f"The baseline's `scan` of `{profile}`", run_once(
                        [sys.executable, "-B", LAB / "baseline.py", "scan", history, "--format", "json"]), None),
                    (f"`scan` of `{profile}`", self.scan(history), 1.25 if profile == "large" else None)]
            if profile == "large":
                work += self.on_store(history)
            for columns, write in ((3, write_narrow_csv), (10, write_flat_csv)) if profile == "team" else ():
                flat = self.made(f"team-{columns}.csv", lambda draft: write(history, draft))
                work.append((f"`scan` of `team` as a flat CSV of {columns} columns", self.scan(flat), 3))
            rows += [[name[0].upper() + name[1:], *cost.cells(), f"{cost.seconds / parse.seconds:.2f}",
                      str(target or "")] for name, cost, target in work]
        print_table(rows)

    def growth(self):
        self.compare({
            "Days, to 140": [self.history("team", days=14 * n) for n in (1, 10)],
            "Tests a job, to 1,500": [self.history("team", days=14, tests_per_job=150 * n) for n in (1, 10)],
            "Runs a day, to 90 pull requests": [
                self.history("team", days=14, prs_per_day=9 * n, releases_per_day=5 * n) for n in (1, 10)]})

    def jobs(self, count):
        """Copies of one history with no tests, each under a repository of its own."""
        def write(draft):
            records = list(records_in(self.history("jobs-only")))
            with draft.open("w") as out:
                for number in range(count):
                    copy, index = divmod(number, len(records))
                    out.write(json.dumps({**records[index], "repo": f"example/shop{copy}"}) + "\n")
        return self.made(f"jobs-{count}.jsonl", write)

    def bulk(self):
        self.compare({
            "JUnit files, to 100,000": [self.made(f"reports-{count}", lambda draft: write_reports(count, draft))
                                        for count in (10_000, 100_000)],
            "Records with no tests, to a million": [self.jobs(100_000), self.jobs(1_000_000)]})

    def compare(self, pairs):
        rows = [["Ten times the", "Time", "Memory", "Then time", "Memory", "Times the time", "Times the memory"]]
        for name, paths in pairs.items():
            small, big = map(self.scan, paths)
            rows.append([name, *small.cells(), *big.cells(), *(f"{b / s:.1f}" for s, b in zip(small, big))])
        print_table(rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["speed", "growth", "bulk"], help="speed, growth or bulk")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--inputs", type=Path, help="keep the inputs, 2 GB, in this folder for the next time")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(args.build, (args.inputs or Path(scratch)).resolve(), args.runs)
        bench.folder.mkdir(parents=True, exist_ok=True)
        for part in args.parts:
            {"speed": bench.speed, "growth": bench.growth, "bulk": bench.bulk}[part]()


if __name__ == "__main__":
    main()
