"""Times the work of an organisation: histories of jobs, `serve` with a million stored, and two workers."""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from datetime import datetime, timedelta, timezone
from functools import partial
from pathlib import Path
from statistics import median, quantiles

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))

import team  # noqa: E402
from accuracy import LAB, ROOT, print_table, printed  # noqa: E402
from postgres_server import Postgres  # noqa: E402
from service import call  # noqa: E402
from speed import Bench, records_in, run_once  # noqa: E402
from stores import sql  # noqa: E402

TOKEN = "the-token-of-the-benchmark"
wait_for = partial(team.wait_for, seconds=600)


def timed(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


class Organisation(Bench):
    def scans(self, older, real):
        """Beside an older build, or for a real history beside the baseline."""
        def allfail(draft):
            draft.write_text(printed(sys.executable, "-B", LAB / "shapes.py", "allfail", 20_000))

        rows = [["`scan` of", "Time", "Memory", "Beside", "Time", "Memory"]]
        if real:
            baseline = self.cost(sys.executable, "-B", LAB / "baseline.py", "scan", real, "--format", "json")
            rows.append([f"`{real.stem}`", *self.scan(real).cells(), "the baseline", *baseline.cells()])
        for name, path in {"a million jobs": self.jobs(1_000_000), "`large`": self.history("large"),
                           "`allfail 20000`": self.made("allfail.jsonl", allfail)}.items():
            beside = ["the older build", *self.cost(older, "scan", path).cells()] if older else [""] * 3
            rows.append([name, *self.scan(path).cells(), *beside])
        print_table(rows)

    def last_job(self):
        return max(records_in(self.history("jobs-only")), key=lambda record: record.get("finished_at", ""))

    @contextmanager
    def served(self, store, schedule, core=None):
        """Yields the address, and a function that gives how long each scan has taken. A worker gets a `core`."""
        config = self.folder / "organisation.yaml"
        config.write_text(json.dumps({"store": str(store), "schedule": schedule, "serve": {"token": TOKEN}}))
        held = ["taskset", "-c", str(core)] if core is not None else []
        now = ["--now", self.last_job()["finished_at"]] if core is None else []
        command = [*held, self.program, "serve", "--config", config, *now, "--listen", "127.0.0.1:0"]
        with tempfile.NamedTemporaryFile("w") as log, subprocess.Popen(command, stderr=log) as process:
            said = Path(log.name).read_text
            try:
                yield (wait_for(lambda: re.search(r"http://\S+", said()))[0],
                       lambda: [float(seconds) for seconds in re.findall(r"scanned .* in ([\d.]+) s", said())])
            finally:
                process.terminate()

    def serve(self):
        store, job = self.folder / "organisation.db", {**self.last_job(), "outcome": "fail"}
        for file in self.folder.glob("organisation.db*"):
            file.unlink()
        printed(self.program, "ingest", self.jobs(1_000_000), "--db", store)

        def post(path, number, **more):
            record = {**job, "repo": f"example/shop{number % 50}", "run_id": f"new-{number}", "commit": "new", **more}
            status, answer = call(url + path, TOKEN, json.dumps(record).encode())
            assert status == 200, answer

        with self.served(store, "every 30s") as (url, scans):
            wait_for(scans)
            # Every repository is a copy, and so has a red just before this job on its pool.
            post("/api/records", 0)
            wait_for(lambda: scans()[1:])
            post("/api/records", 1, pool="another", runner="another")
            full, beside_reds, apart = wait_for(lambda: scans()[2:] and scans())[:3]
        with self.served(store, "every 1d") as (url, scans), ThreadPoolExecutor(20) as callers:
            wait_for(scans)

            def times(ask):
                ask(0)
                alone = median(timed(lambda: ask(number)) for number in range(5))
                return alone, quantiles(callers.map(lambda number: timed(lambda: ask(number)), range(100)), n=20)[-1]

            gate = times(lambda number: post("/api/gate", number, tests=[{"name": "test_new", "outcome": "fail"}]))
            explain = times(lambda number: printed(
                "env", f"FLAKECAST_TOKEN={TOKEN}", self.program, "explain", job["run_id"], "--repo",
                f"example/shop{number % 50}", "--server", url))
        print_table([["Under `serve`", "Time", "Share of the first scan"], *(
            [name, f"{seconds:.2f} s", f"{seconds / full:.3f}"] for name, seconds in {
                "The first scan": full, "A scan after one new run, beside a red of every repository": beside_reds,
                "A scan after one new run on another pool": apart, "`gate`, alone": gate[0],
                "`gate` with 20 callers, 95th percentile": gate[1], "`explain`, alone": explain[0],
                "`explain` with 20 callers, 95th percentile": explain[1]}.items())])

    def write_recent_copies(self, file):
        """50 repositories of 4,000 jobs that ended an hour ago, since workers go by the clock."""
        records = list(records_in(self.history("jobs-only")))[:4000]
        last = max(datetime.fromisoformat(record["finished_at"]) for record in records)
        shift = datetime.now(timezone.utc) - timedelta(hours=1) - last
        for record in records:
            record.update({key: f"{datetime.fromisoformat(time) + shift:%FT%TZ}" for key, time in record.items()
                           if key.endswith("_at")})
        file.write_text("".join(json.dumps({**record, "repo": f"example/shop{copy}"}) + "\n"
                                for copy in range(50) for record in records))

    def workers(self):
        """From the start of the first until the round has ended."""
        jobs = self.folder / "recent.jsonl"
        self.write_recent_copies(jobs)
        rows, incidents = [["Workers, each on one core", "The analysis of a round", "Incidents"]], []
        with Postgres() as postgres:
            full = postgres.new_database()
            run_once([self.program, "ingest", jobs, "--db", full])
            for count in (1, 2):
                store = postgres.new_database(f"TEMPLATE {full.rsplit('/', 1)[1]}")
                with ExitStack() as running:
                    start = time.perf_counter()
                    for core in sorted(os.sched_getaffinity(0))[:count]:
                        running.enter_context(self.served(store, "every 1d", core))
                    while not sql(store, "SELECT 1 FROM rounds WHERE ended > 0"):
                        time.sleep(0.25)
                    seconds = time.perf_counter() - start
                listed = json.loads(printed(self.program, "incidents", "--all", "--db", store, "--format", "json"))
                incidents.append(sorted((each["id"], each["title"], each["status"]) for each in listed))
                rows.append([str(count), f"{seconds:.1f} s", f"{len(incidents[-1]):,}"])
        assert incidents[0] == incidents[1], "the incidents differ"
        print_table(rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["scans", "serve", "workers"], help="scans, serve or workers")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--older", type=Path, help="the program of another build, to compare with")
    parser.add_argument("--real", type=Path, help="a real history, to compare with the baseline on")
    parser.add_argument("--inputs", type=Path, help="keep the inputs, 2 GB, in this folder for the next time")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        bench = Organisation(ROOT / "build", (args.inputs or Path(scratch)).resolve(), args.runs)
        bench.folder.mkdir(parents=True, exist_ok=True)
        parts = {"scans": lambda: bench.scans(args.older, args.real), "serve": bench.serve, "workers": bench.workers}
        for part in args.parts:
            parts[part]()


if __name__ == "__main__":
    main()
