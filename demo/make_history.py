"""Writes the demo's history: two weeks of an invented project, with the troubles that flakecast looks for.

    python3 demo/make_history.py | gzip -9n > demo/history.jsonl.gz
"""

import json
import random
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

Record = dict[str, Any]

START = datetime(2026, 6, 1)
POOLS = {"linux": "linux-x64", "macos": "macos-m2", "windows": "windows-2022"}
TESTS = [f"tests/test_{area}.py::test_{case}" for area, cases in {
    "tiles": ["renders_empty_map", "clips_at_the_date_line", "cache_expires"],
    "routing": ["shortest_path", "avoids_ferries", "one_way_streets"],
    "geocode": ["finds_postcode", "ranks_by_distance"],
    "sync": ["resumes_download", "merges_offline_edits"]}.items() for case in cases]
FLAKES = {"tests/test_sync.py::test_resumes_download": (0.07, None, "TimeoutError: no chunk arrived within 2000 ms"),
          "tests/test_tiles.py::test_cache_expires": (0.12, "windows", "AssertionError: tile is 61 s old, limit is 60")}
LOST = "The self-hosted runner lost communication with the server. Verify the machine is running."


def day(number: float) -> datetime:
    return START + timedelta(days=number)


@dataclass
class Run:
    number: int
    created: datetime
    fields: Record
    mistake: str | None = None


class Project:
    def __init__(self) -> None:
        self.random = random.Random(11)
        self.records: list[Record] = []

    def add(self, run: Run, job: str, platform: str, attempt: int, start: datetime, result: Record) -> None:
        finish = start + timedelta(seconds=self.random.randint(420, 540))
        self.records.append({
            "repo": "example/atlas", "run_id": str(run.number), "attempt": attempt, "job": f"{job} ({platform})",
            **run.fields, "pool": POOLS[platform], "runner": f"{POOLS[platform]}-{self.random.randint(1, 4)}",
            "labels": {"platform": platform}, "run_created_at": f"{run.created:%FT%TZ}",
            "started_at": f"{start:%FT%TZ}", "finished_at": f"{finish:%FT%TZ}",
            "url": f"https://ci.example.com/atlas/runs/{run.number}", **result})

    def test_result(self, run: Run, platform: str, start: datetime) -> Record:
        if platform == "linux" and day(13.55) < start:
            return {"outcome": "fail", "message": LOST}
        failures = {name: message for name, (rate, only_on, message) in FLAKES.items()
                    if only_on in (None, platform) and self.random.random() < rate}
        if day(6.4) < run.created < day(6.65):
            failures["tests/test_routing.py::test_avoids_ferries"] = "KeyError: 'ferry'"
        if run.mistake:
            failures[run.mistake] = "AssertionError: lists differ"
        tests = [{"name": name, "outcome": "fail", "message": failures[name]} if name in failures else
                 {"name": name, "outcome": "pass"} for name in TESTS]
        return {"tests": tests, **({"outcome": "fail", "step": "Run tests"} if failures else {"outcome": "pass"})}

    def test(self, run: Run) -> None:
        for platform in POOLS:
            for attempt in (1, 2):
                start = run.created + timedelta(seconds=20, minutes=25 * (attempt - 1))
                result = self.test_result(run, platform, start)
                self.add(run, "test", platform, attempt, start, result)
                if result["outcome"] == "pass" or self.random.random() < 0.3:
                    break

    def release(self, run: Run) -> None:
        late = run.created > day(11.5)
        for platform in POOLS:
            result: Record = {"outcome": "pass", "context": {"uploader": "5.0.0" if late else "4.2.1"}}
            if late and platform == "macos":
                result.update(outcome="fail", step="Upload wheel", message="400 Bad Request: unknown tag")
            self.add(run, "publish", platform, 1, run.created + timedelta(seconds=20), result)

    def live(self) -> None:
        for number in range(14 * 12):
            created = day(number // 12) + timedelta(hours=8, minutes=45 * (number % 12) + self.random.randint(0, 20))
            commit = f"{self.random.getrandbits(160):040x}"
            trunk: Record = {"event": "push", "branch": "main"}
            change: Record = {"event": "pull_request", "branch": f"topic-{number}", "pr": 400 + number}
            run = Run(7000 + number, created, {"workflow": "ci", "commit": commit, **(change if number % 3 else trunk)})
            if number % 3 and self.random.random() < 0.1:
                run.mistake = self.random.choice([name for name in TESTS if name not in FLAKES])
            self.test(run)
            if number % 6 == 0:
                fields = {"workflow": "release", "event": "release", "commit": commit, "publishes": True}
                self.release(Run(9000 + number, created, fields))


def main() -> None:
    project = Project()
    project.live()
    for record in project.records:
        print(json.dumps(record))


if __name__ == "__main__":
    main()
