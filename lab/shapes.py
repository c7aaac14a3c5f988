#!/usr/bin/env python3
"""Prints a history of an awkward shape and of size N, for timing. It ends one to two hours ago.

    shapes.py SHAPE N > history.jsonl
    shapes.py SHAPE N --gate > report.xml
"""

from __future__ import annotations

import argparse
import json
import random
import sys
import time
from collections.abc import Callable, Iterable, Sequence

DAY = 86400
END = int(time.time()) // 3600 * 3600 - 3600
ASSERTION = "AssertionError: expected 3"
IMPORT_ERROR = "ImportError: no module x"
RUNNER_LOST = "The runner has received a shutdown signal."

Shape = Callable[[int], None]
SHAPES: dict[str, Shape] = {}
luck = random.Random(1)


def shape(write: Shape) -> Shape:
    SHAPES[write.__name__] = write
    return write


def stamp(seconds: int) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))


def test_name(index: int) -> str:
    return f"tests/m{index // 50}/test_x.py::test_{index}"


def passing(name: str) -> str:
    """A test's result is JSON text, so that a list of them can be written many times at little cost."""
    return f'{{"name":"{name}","outcome":"pass"}}'


def failing(name: str, message: str = ASSERTION) -> str:
    return json.dumps({"name": name, "outcome": "fail", "message": message})


def result(index: int, fails: bool, message: str = ASSERTION) -> str:
    return failing(test_name(index), message) if fails else passing(test_name(index))


def some_flaky(indexes: Iterable[int], rate: float = 0.05, name: Callable[[int], str] = test_name) -> list[str]:
    """Every fiftieth test fails at the given rate."""
    return [failing(name(index)) if index % 50 == 0 and luck.random() < rate else passing(name(index))
            for index in indexes]


def pull_request(run: int) -> int | None:
    """Two runs in three are of a pull request, and the third is of the trunk."""
    return run // 3 + 1 if run % 3 else None


def unit_job(index: int) -> str:
    return f"unit{index or ''}"


def write_job(run: int, runs: int, tests: Sequence[str] = (), *, fails: bool | None = None, days: int = 60,
              job: str = "unit", pr: int | None = None, finished: int | None = None, message: str | None = None,
              **fields: object) -> None:
    """Prints a job of one of `runs` runs, which are spread evenly over `days`. `fields` add to or replace its own."""
    finished = finished or END - int((runs - run) * days * DAY / runs)
    if fails is None:
        fails = any('"fail"' in test for test in tests)
    record: dict[str, object] = {
        "repo": "a/b", "workflow": "ci", "run_id": str(run + 1), "attempt": 1, "job": job,
        "commit": f"{run + 1:040x}"[::-1], "branch": "main", "event": "push", "pool": "linux",
        "runner": f"r{luck.randrange(8)}", "started_at": stamp(finished - 300), "finished_at": stamp(finished),
        "outcome": "fail" if fails else "pass"}
    if pr:
        record.update(event="pull_request", pr=pr, branch=f"f{pr}", base_branch="main")
    if fails:
        record["step"] = "Run tests"
    if message is not None:
        record["message"] = message
    line = json.dumps({**record, **fields})
    sys.stdout.write(f'{line[:-1]},"tests":[{",".join(tests)}]}}\n' if tests else line + "\n")


def write_matrix_job(run: int, runs: int, cell: int, rate: float, pr: int | None = None,
                     finished: int | None = None) -> None:
    fails = luck.random() < rate
    tests = [result(index, fails and index == cell % 10) for index in range(10)]
    write_job(run, runs, tests, job=f"unit (cfg{cell})", labels={"cfg": str(cell)}, pr=pr, finished=finished)


def write_ephemeral_job(number: int, jobs: int, lost: bool, days: int = 60) -> None:
    run, index = divmod(number, 5)
    write_job(run, jobs // 5, fails=lost, days=days, job=unit_job(index), pr=pull_request(run),
              runner=f"eph-{number}", message=RUNNER_LOST if lost else None)


def write_runs_of_five(jobs: int, finished: int | None) -> None:
    for number in range(jobs):
        run, index = divmod(number, 5)
        write_job(run, jobs // 5, some_flaky(range(20), 0.1), job=unit_job(index), pr=pull_request(run),
                  finished=finished)


@shape
def allfail(tests: int) -> None:
    """N tests pass in 5 runs, and then all fail in 200"""
    green, red = ([result(index, fails, IMPORT_ERROR) for index in range(tests)] for fails in (False, True))
    for run in range(205):
        write_job(run, 205, green if run < 5 else red, pr=pull_request(run))


@shape
def allfail_once(tests: int) -> None:
    """N tests all fail and then pass on a re-run, in 3 of 30 runs"""
    green, red = ([result(index, fails, "ConnectionError: db is gone") for index in range(tests)]
                  for fails in (False, True))
    for run in range(30):
        fails = run % 10 == 5
        write_job(run, 30, red if fails else green, pr=pull_request(run))
        if fails:
            write_job(run, 30, green, pr=pull_request(run), attempt=2, finished=END - (30 - run) * 2 * DAY + 900)


@shape
def redtrunk(runs: int) -> None:
    """N runs in 85 days; from the twelfth on, 3 of 50 tests always fail"""
    for run in range(runs):
        tests = [result(index, index in (1, 2, 3) and run > 10) for index in range(50)]
        write_job(run, runs, tests, days=85, pr=pull_request(run))


@shape
def redtrunk_jobs(runs: int) -> None:
    """as redtrunk, without tests"""
    for run in range(runs):
        write_job(run, runs, fails=run > 10, days=85, pr=pull_request(run),
                  message="error: compile failed" if run > 10 else None)


@shape
def matrix(cells: int) -> None:
    """3 runs of N matrix jobs, of which 10% fail"""
    for run in range(3):
        for cell in range(cells):
            write_matrix_job(run, 3, cell, 0.1, finished=END - (3 - run) * DAY + cell)


@shape
def matrix_runs(cells: int) -> None:
    """100 runs of N matrix jobs with the same 10 tests; 2% of the jobs fail"""
    for run in range(100):
        for cell in range(cells):
            write_matrix_job(run, 100, cell, 0.02, pr=pull_request(run))


@shape
def rerun(attempts: int) -> None:
    """one run with N attempts"""
    for index in range(attempts):
        write_job(index, attempts, some_flaky(range(100), 0.2), run_id="1", attempt=index + 1, commit="abc", days=10)


@shape
def samecommit(runs: int) -> None:
    """N scheduled runs of one commit"""
    for run in range(runs):
        write_job(run, runs, some_flaky(range(100), 0.2), commit="abc", event="schedule")


@shape
def randomid(runs: int) -> None:
    """N runs of 200 tests whose names never repeat"""
    for run in range(runs):
        tests = some_flaky(range(200), name=lambda index: f"test_{index}[{luck.getrandbits(64):016x}]")
        write_job(run, runs, tests, pr=pull_request(run))


@shape
def shards(runs: int) -> None:
    """N runs, each of which shuffles 5,000 tests between 50 shards"""
    indexes = list(range(5000))
    for run in range(runs):
        luck.shuffle(indexes)
        for shard in range(50):
            write_job(run, runs, some_flaky(indexes[shard::50]), job=f"unit ({shard + 1}/50)", pr=pull_request(run))


@shape
def selected(runs: int) -> None:
    """N runs, each of which selects 200 of 20,000 tests"""
    for run in range(runs):
        write_job(run, runs, some_flaky(sorted(luck.sample(range(20000), 200))), pr=pull_request(run))


@shape
def distinct(tests: int) -> None:
    """10 runs of N tests, split between 30 jobs"""
    for run in range(10):
        for part in range(30):
            indexes = range(part * tests // 30, (part + 1) * tests // 30)
            write_job(run, 10, some_flaky(indexes, 0.02), job=unit_job(part), pr=pull_request(run))


@shape
def durations(runs: int) -> None:
    """N runs of 500 timed tests; in the last fifth, 5 of them take three times as long"""
    for run in range(runs):
        tests = []
        for index, test in enumerate(some_flaky(range(500))):
            seconds = luck.uniform(20, 24) * (3 if index % 100 == 1 and run > runs * 0.8 else 1)
            tests.append(f'{test[:-1]},"duration_s":{seconds:.2f}}}')
        write_job(run, runs, tests, pr=pull_request(run))


@shape
def ephemeral(jobs: int) -> None:
    """N jobs, each on a runner of its own; 5% of the runners are lost"""
    for number in range(jobs):
        write_ephemeral_job(number, jobs, lost=luck.random() < 0.05)


@shape
def outage(jobs: int) -> None:
    """N jobs in two days, each on a runner of its own; in the second half every runner is lost"""
    for number in range(jobs):
        write_ephemeral_job(number, jobs, lost=number > jobs / 2, days=2)


@shape
def repos(count: int) -> None:
    """N repositories of 200 runs each"""
    for run in range(200):
        for repo in range(count):
            write_job(run, 200, some_flaky(range(20), 0.08), repo=f"a/b{repo or ''}", pr=pull_request(run))


@shape
def bigmsg(failures: int) -> None:
    """N failures, each with a message of 100 KB on the job and on a test"""
    for run in range(2 * failures):
        trace = "".join(f"  at pkg.mod{luck.randrange(999)}.fn(File{frame}.java:{luck.randrange(999)}) error in frame\n"
                        for frame in range(1900 if run % 2 else 0))
        tests = [result(0, bool(trace), trace), result(1, False)]
        write_job(run, 2 * failures, tests, pr=pull_request(run), message=trace)


@shape
def onetime(jobs: int) -> None:
    """N jobs that all finish in the same second"""
    write_runs_of_five(jobs, finished=END)


@shape
def plain(jobs: int) -> None:
    """the control for onetime: the same jobs, spread over 60 days"""
    write_runs_of_five(jobs, finished=None)


@shape
def manyflaky(count: int) -> None:
    """100 runs of N tests, each of which fails 3% of the time and passes on a retry"""
    for run in range(100):
        tests = []
        for name in map(test_name, range(count)):
            tests += [failing(name), passing(name)] if luck.random() < 0.03 else [passing(name)]
        write_job(run, 100, tests, fails=False, pr=pull_request(run))


@shape
def manybroken(count: int) -> None:
    """200 trunk runs of N tests, each of which fails in its own 5 runs in a row"""
    starts = [luck.randrange(5, 195) for _ in range(count)]
    for run in range(200):
        write_job(run, 200, [result(index, 0 <= run - start < 5, f"E{index}") for index, start in enumerate(starts)])


@shape
def allrecover(tests: int) -> None:
    """12 runs of N tests; in every third they all fail, and pass on a retry"""
    for run in range(12):
        tries: list[Callable[[str], str]] = [failing, passing] if run % 3 == 0 else [passing]
        write_job(run, 12, [write(test_name(index)) for index in range(tests) for write in tries], fails=False)


@shape
def allflake(tests: int) -> None:
    """12 runs of N tests; in every third they all fail"""
    for run in range(12):
        write_job(run, 12, [result(index, run % 3 == 0) for index in range(tests)])


@shape
def longbranch(runs: int) -> None:
    """N commits of one pull request, three in ten of them red"""
    for run in range(runs):
        write_job(run, runs, fails=luck.random() < 0.3, pr=1)


@shape
def namesakes(jobs: int) -> None:
    """4 runs of N jobs that differ only in their job_id"""
    for number in range(4 * jobs):
        write_job(number // jobs, 4, fails=luck.random() < 0.2, job_id=str(number))


def gate_report(shape_name: str, size: int) -> str:
    """For the allfail shapes all N tests fail; for the others, the first of 100."""
    all_fail = shape_name.startswith("allfail")
    failure = f'<failure message="{IMPORT_ERROR if all_fail else ASSERTION}"/>'
    cases = "".join(f'<testcase name="{test_name(index)}">{failure if all_fail or index == 0 else ""}</testcase>'
                    for index in range(size if all_fail else 100))
    return f'<testsuite name="s">{cases}</testsuite>'


def main() -> None:
    listed = "\n".join(f"  {name:15}{write.__doc__}" for name, write in SHAPES.items())
    parser = argparse.ArgumentParser(description=__doc__, epilog=f"shapes:\n{listed}",
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("shape", choices=SHAPES, metavar="SHAPE")
    parser.add_argument("size", type=int, metavar="N")
    parser.add_argument("--gate", action="store_true", help="print instead a JUnit report of the job `unit`")
    args = parser.parse_args()
    if args.gate:
        sys.stdout.write(gate_report(args.shape, args.size))
    else:
        SHAPES[args.shape](args.size)


if __name__ == "__main__":
    main()
