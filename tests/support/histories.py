"""Small CI histories, written in a few lines."""

import itertools
from datetime import datetime, timedelta

import harness

START = datetime(2026, 1, 5, 9)
TESTS = [f"suite/{area}_test.py::{area}_{number}" for area in ("io", "net", "ui", "db") for number in range(10)]
PLATFORMS = ("linux", "mac", "windows")


def stamp(minutes):
    return f"{START + timedelta(minutes=minutes):%FT%TZ}"


def results(failing=(), tests=TESTS):
    """`failing` is a list of tests, or a dict from test to message."""
    messages = failing if isinstance(failing, dict) else dict.fromkeys(failing)
    listed = [{"name": name, "outcome": "fail" if name in messages else "pass", "message": messages.get(name)}
              for name in tests]
    return {"outcome": "fail" if messages else "pass", "tests": listed}


class Run:
    def __init__(self, history, fields):
        self.history, self.fields, self.created = history, fields, history.minute
        self.id = fields["run_id"]

    def job(self, job="test", outcome="pass", platform=None, attempt=1, after=0, minutes=10, **fields):
        """Queued `after` minutes into its attempt. A platform also gives the job its pool and its name's ending."""
        queued = self.created + after + 15 * (attempt - 1)
        pool = fields.get("pool", f"{platform or 'main'}-pool")
        self.history.records.append({
            **self.fields, "job": f"{job} ({platform})" if platform else job, "attempt": attempt, "outcome": outcome,
            "labels": {"platform": platform} if platform else {}, "pool": pool,
            "runner": f"{pool}-{next(self.history.machines)}", "run_created_at": stamp(self.created),
            "queued_at": stamp(queued), "started_at": stamp(queued + 0.1), "finished_at": stamp(queued + minutes),
            **fields})
        return self

    def tests(self, failing=(), on=PLATFORMS):
        """The test job on every platform, of which those in `on` fail these tests."""
        for index, platform in enumerate(PLATFORMS):
            self.job(platform=platform, minutes=10 + index, **results(failing if platform in on else ()))
        return self


class History:
    def __init__(self, folder):
        self.folder, self.records, self.minute = folder, [], 0
        self.numbers, self.machines = itertools.count(1), itertools.count(1)

    def run(self, gap=40, **fields):
        self.minute += gap
        number = next(self.numbers)
        return Run(self, {"repo": "acme/app", "workflow": "ci", "run_id": str(number), "commit": f"{number:07}c",
                          **fields})

    def push(self, branch="main", **fields):
        return self.run(event="push", branch=branch, **fields)

    def pull(self, pr=None, **fields):
        pr = pr or 1000 + next(self.numbers)
        return self.run(**{"event": "pull_request", "pr": pr, "branch": f"topic-{pr}", **fields})

    def runs(self, count):
        """Pull requests, and every third a push."""
        return ((self.pull if index % 3 else self.push)() for index in range(count))

    def calm(self, count=30):
        for run in self.runs(count):
            run.tests()
        return self

    def flake(self, test, message=None, times=6, calm=6):
        """Failures on Linux that pass on a re-run."""
        for _ in range(times):
            self.pull().tests({test: message}, on=["linux"]).job(platform="linux", attempt=2, **results())
            self.calm(calm)
        return self

    @property
    def file(self):
        return harness.write_records(self.folder / "history.jsonl", self.records)

    def verdicts(self, run, *flags):
        return harness.verdicts(self.file, "--run", run.id, *flags)

    def causes(self, run, *flags):
        return [line["verdict"] for line in self.verdicts(run, *flags)]

    def findings(self, *flags, kind=None):
        return harness.findings(self.file, *flags, kind=kind)
