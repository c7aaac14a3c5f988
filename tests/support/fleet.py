"""Several `serve` workers on one PostgreSQL, with a stand-in for GitHub and a webhook, and mishaps to order."""

import itertools
import os
import subprocess
import threading
import time
from collections import Counter

from github_server import GitHub
from harness import PROGRAM, export
from http_receiver import HttpReceiver, Response
from postgres_server import psql
from stores import sql
from team import Team, at, red_rule, this_hour, wait_for

LOST = "The hosted runner lost communication with the server."
MISTAKE = "src/cart.c:3:1: error: expected ';' before 'return'"


class WatchedGitHub(GitHub):
    """Each worker has a token of its own, which tells who asks for a run's jobs."""

    def __init__(self, on_jobs, latency):
        self.on_jobs, self.latency = on_jobs, latency
        super().__init__()

    def answer(self, target, headers):
        time.sleep(self.latency)
        if "/jobs?" in target:
            self.on_jobs(headers["Authorization"].removeprefix("Bearer "), target)
        return super().answer(target, headers)


class Fleet:
    """A context manager. The config names one organisation, so that its repositories must be found and then shared."""

    def __init__(self, folder, postgres, repos, latency=0.01):
        self.postgres, self.repos = postgres, [f"acme/repo-{number}" for number in range(repos)]
        self.workers, self.names, self.run_ids = {}, (f"worker-{n}" for n in itertools.count()), itertools.count(1)
        self.records, self.fetches, self.mishaps, self.in_flight = [], [], {}, []
        self.lock, self.hour = threading.Lock(), this_hour()
        self.github, self.hook = WatchedGitHub(self.on_jobs, latency), HttpReceiver()
        self.hook.respond = self.on_alert
        self.store = postgres.new_database()
        source = {"type": "github_api", "orgs": ["acme"], "api_url": self.github.url, "token": "${WORKER}",
                  "look_back": "3d", "logs": False, "artifacts": "none"}
        self.team = Team(folder, [red_rule(when={"outcome": "fail", "job": "^wave"}, group_by=["repo", "job"],
                                           window="1d", title="{job} is red")],
                         store=self.store, schedule="every 1s", sources=[source], alerts={"storm": 1000},
                         sinks={"hook": {"type": "webhook", "url": self.hook.url + "/${WORKER}"}})
        self.team.configure(detectors={**self.team.config["detectors"], "runner_outage": {"enabled": True}})

    def __enter__(self):
        self.hook.__enter__()
        return self

    def __exit__(self, *_):
        for process in self.workers.values():
            process.kill()
            process.wait()
        self.hook.__exit__()
        self.github.close()

    def start_worker(self):
        name = next(self.names)
        self.github.tokens.add(name)
        with open(self.team.folder / f"{name}.log", "w") as log:
            self.workers[name] = subprocess.Popen([PROGRAM, "serve", "--config", self.team.file, "--listen",
                                                   "127.0.0.1:0"], env={**os.environ, "WORKER": name}, stderr=log)

    def stop_workers(self):
        """Returns their exit statuses."""
        for process in self.workers.values():
            process.terminate()
        return [process.wait(60) for process in self.workers.values()]

    def kill(self, worker):
        process = self.workers.pop(worker)
        process.kill()
        process.wait()

    def restart_postgres(self, _worker):
        self.postgres.crash()
        self.postgres.start()

    def strike(self, during, worker):
        """Sets off the mishap that waits for this moment, if its turn has come."""
        with self.lock:
            turns, mishap = self.mishaps.get(during, (0, None))
            if mishap and next(turns) == len(self.repos) // 2:
                if during == "fetching":
                    self.wait_for_delivery()  # so that it is known which alerts were in flight
                mishap(worker)
                del self.mishaps[during]
                return True
        return False

    def on_jobs(self, worker, target):
        self.fetches.append((worker, target))
        self.strike("fetching", worker)

    def on_alert(self, request):
        if self.strike("delivery", request.path[1:]):
            self.in_flight.append(request.json()["alert_id"])
        return Response()

    def add_runs(self, job, hour, outcome, pools=("big", "small"), **more):
        """One run in every repository, spread over the hour."""
        for index, repo in enumerate(self.repos):
            run, start = next(self.run_ids), self.hour + hour + index / len(self.repos)
            self.records += [{"repo": repo, "workflow": "ci", "run_id": str(run), "job": f"{job} {pool}",
                              "event": "pull_request", "pr": run, "branch": f"topic-{run}", "commit": f"{run:07}c",
                              "pool": pool, "runner": f"{pool}-{run % 7}", "queued_at": at(start),
                              "started_at": at(start), "finished_at": at(start + 0.1), "outcome": outcome, **more}
                             for pool in pools]

    def publish(self):
        """Shows GitHub the new runs, and waits until a whole round has seen them and its alerts are out."""
        def rounds():
            return sql(self.store, "SELECT began FROM rounds")

        self.github.load(self.records)
        wait_for(lambda: not self.mishaps)
        wait_for(lambda: sql(self.store, "SELECT 1 FROM pg_tables WHERE tablename = 'rounds'"))
        for _ in range(2):
            before = rounds()
            wait_for(lambda: rounds() != before)
        self.wait_for_delivery()

    def wait_for_delivery(self):
        wait_for(lambda: not sql(self.store, "SELECT 1 FROM alerts WHERE status = 'waiting'"))

    def wave(self, name, during, mishap):
        """A new job fails in every repository, and half way through the `fetching` or the `delivery` comes a mishap."""
        self.add_runs(f"wave {name}", -1, "fail", pools=["small"], step="Build", message=MISTAKE)
        self.mishaps[during] = itertools.count(), mishap
        self.publish()


def weather_mishaps(fleet, hours=12):
    """Runs three workers through an outage and four mishaps, checks the outcome, and returns its figures."""
    for hour in range(-hours - 3, -3):
        fleet.add_runs("test", hour, "pass")
    fleet.github.load(fleet.records)
    for _ in range(3):
        fleet.start_worker()
    fleet.publish()
    first_fetches = list(fleet.fetches)

    for _ in range(3):
        fleet.add_runs("test", -2, "fail", pools=["big"], message=LOST)
    fleet.wave("a", "fetching", fleet.kill)
    fleet.wave("b", "fetching", fleet.restart_postgres)
    fleet.start_worker()
    fleet.wave("c", "delivery", fleet.restart_postgres)
    fleet.wave("d", "delivery", fleet.kill)
    assert fleet.stop_workers() == [0, 0]

    def identities(records):
        return sorted((record["repo"], record["run_id"], record["job"], record["outcome"]) for record in records)

    assert identities(export("--db", fleet.store)) == identities(fleet.records)
    assert len({worker for worker, _ in first_fetches}) == 3, "one source is shared"
    assert len({target for _, target in first_fetches}) == len(first_fetches), "nothing is fetched twice"

    heard = [request.json() for request in fleet.hook.requests]
    times = Counter(alert["alert_id"] for alert in heard)
    assert {alert: count for alert, count in times.items() if count > 1} == dict.fromkeys(fleet.in_flight, 2)
    assert list(times) == [alert for alert, in psql(fleet.store, "SELECT id FROM alerts ORDER BY place")]
    opened = [alert["finding"] for alert in {alert["alert_id"]: alert for alert in heard}.values()
              if alert["event"] == "opened"]
    assert sorted(finding["title"] for finding in opened if finding["kind"] == "red") == sorted(
        f"wave {name} small is red ({repo})" for name in "abcd" for repo in fleet.repos)
    outages = [incident for incident in fleet.team.incidents("--all") if incident["kind"] == "runner_outage"]
    assert [sorted(outage["subject"]["repos"]) for outage in outages] == [sorted(fleet.repos)]
    assert [finding["kind"] for finding in opened if finding["kind"] != "red"] == ["runner_outage"]
    return {"records": len(fleet.records), "alerts": len(times), "alerts repeated": len(heard) - len(times),
            "runs fetched again": len(fleet.fetches) - len({target for _, target in fleet.fetches}),
            "first runs fetched, by worker": sorted(Counter(worker for worker, _ in first_fetches).values())}
