"""A folder with a config, a history that grows, and a file sink: what a team has once flakecast is set up."""

import json
import subprocess
import time
from datetime import datetime, timedelta, timezone

from harness import BUILD, PROGRAM, run, scan, write_records

START = datetime(2026, 3, 2, tzinfo=timezone.utc)
FEEDS = str(BUILD / "test_plugins" / "feeds")
LOG = {"type": "file", "path": "log.jsonl"}


def at(hour):
    return (START + timedelta(hours=hour)).strftime("%Y-%m-%dT%H:%M:%SZ")


def this_hour():
    return (time.time() - START.timestamp()) // 3600


def job(hour, name="build", outcome="fail", **more):
    return {"repo": "example/shop", "run_id": f"{name}-{hour}", "job": name, "outcome": outcome,
            "finished_at": at(hour), **more}


def red_rule(**more):
    """Each job that has failed in the last two hours is an incident of the kind `red`."""
    return {"id": "red", "when": {"outcome": "fail"}, "group_by": ["job"], "window": "2h", "severity": "warning",
            "title": "{job} is red", **more}


def wait_for(condition, seconds=60):
    give_up = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < give_up, "it never happened"
        time.sleep(0.02)
    return result


class Team:
    """With `rules`, they alone make findings. With none, the detectors do."""

    database = None  # PostgreSQL's address, in place of the default store

    def __init__(self, folder, rules=(red_rule(),), **config):
        self.folder = folder
        self.file, self.store, self.history = (folder / name for name in ("flakecast.yaml", "flakecast.db", "h.jsonl"))
        self.records = []
        self.config = {"sources": [{"type": "records", "path": "h.jsonl"}], "sinks": {"log": LOG}}
        if self.database:
            self.store = self.config["store"] = self.database
        if rules:
            self.set_rules(*rules)
            plugins = json.loads(run("plugins", "list", "--format", "json").stdout)
            self.config["detectors"] = {p["name"]: {"enabled": False} for p in plugins if p["kind"] == "detector"}
            self.config["rules"] = "rules.yaml"
        self.configure(**config)
        self.add(job(0, "lint", "pass"))

    def set_rules(self, *rules):
        (self.folder / "rules.yaml").write_text(json.dumps({"alerts": rules}))

    def configure(self, **config):
        self.config.update(config)
        self.file.write_text(json.dumps(self.config))

    def add(self, *records):
        self.records += records
        write_records(self.folder / "next", self.records).replace(self.history)

    def run(self, *args, **how):
        return run(*args, "--config", self.file, **how)

    def scan(self, hour, *args, **how):
        return scan("--config", self.file, "--now", at(hour), *args, **how)

    def scanning(self, hour):
        """Starts a scan, and returns its process."""
        return subprocess.Popen([PROGRAM, "scan", "--config", self.file, "--now", at(hour)], stdout=subprocess.DEVNULL,
                                stderr=subprocess.DEVNULL)

    def incidents(self, *args):
        return json.loads(self.run("incidents", *args, "--format", "json").stdout)

    def heard(self, sink="log"):
        file = self.folder / f"{sink}.jsonl"
        return [json.loads(line) for line in file.read_text().splitlines()] if file.exists() else []

    def news(self, hour, **how):
        """Scans, and returns the gist of what the log heard of it."""
        before = len(self.heard())
        self.scan(hour, **how)
        return [gist(envelope) for envelope in self.heard()[before:]]


def gist(envelope):
    if envelope["event"] == "digest":
        return envelope["reason"], sorted(finding["title"] for finding in envelope["findings"])
    return envelope.get("change", envelope["event"]), envelope["finding"]["title"]
