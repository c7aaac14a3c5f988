"""`serve` does no analysis twice, and its workers share one."""

import json
import re
import shutil
import signal
import subprocess
from contextlib import contextmanager

import harness
from fleet import Fleet
from harness import PROGRAM
from service import call, serving
from stores import advisory_lock, sql
from team import Team, at, job, this_hour, wait_for

TOKEN = "the-secret-token-of-all"
WEIGHED = "SELECT 1 FROM state WHERE scope = 'flakecast/weighed' AND length(value) > 0"


def busy_repositories(count):
    """Each has enough reds to be shared, and all use one pool."""
    now = this_hour()
    return [job(now - 400 + run, "unit", "pass" if (run + number) % 3 else "fail", repo=f"acme/repo-{number}",
                pool="shared", commit=f"c{run}", message=f"fault {run % 5}")
            for number in range(count) for run in range(360)]


@contextmanager
def worker(team):
    """Yields its address, and a function that gives what it has logged."""
    log = team.folder / "worker.log"
    with log.open("w") as errors, subprocess.Popen(
            [PROGRAM, "serve", "-v", "--config", team.file, "--listen", "127.0.0.1:0"], stderr=errors) as process:
        try:
            yield wait_for(lambda: re.search(r"http://\S+", log.read_text()))[0], log.read_text
        finally:
            process.terminate()


def test_one_worker_ends_a_round_with_the_verdicts_of_another(tmp_path, postgres):
    url = postgres.new_database()
    team = Team(tmp_path, rules=(), store=url, schedule="every 1d", sources=[])
    records = busy_repositories(3)
    explain = ["explain", records[300]["run_id"], "--repo", "acme/repo-0"]
    harness.run("ingest", harness.write_records(tmp_path / "in.jsonl", records), "--db", url)
    with advisory_lock(url, "scan"), worker(team) as (_, log):
        wait_for(lambda: "weighed 3 repositories for another worker" in log())
    assert len(sql(url, WEIGHED)) == 3
    with worker(team) as (address, log):
        wait_for(lambda: "scanned" in log())
        assert log().split("weighed ")[1].startswith("0 repositories")
        there = harness.run(*explain, "--server", address)
    here = team.run(*explain)
    assert there.stdout == here.stdout and "re-run" in here.stdout
    assert not sql(url, WEIGHED)


def test_a_scan_weighs_only_the_repositories_that_a_new_job_bears_on(tmp_path):
    team = Team(tmp_path, rules=(), schedule="every 1s")
    team.add(*busy_repositories(3), job(this_hour() - 1, repo="acme/apart"))
    with worker(team) as (_, log):
        wait_for(lambda: "weighed 0 repositories" in log())
        harness.run("ingest", harness.write_records(tmp_path / "in.jsonl", [job(this_hour(), repo="acme/apart")]),
                    "--config", team.file)
        wait_for(lambda: "weighed 1 repository" in log())
        assert log().count("weighed 4 repositories") == 1


def test_a_question_about_an_earlier_time_does_not_make_the_next_scan_weigh_again(tmp_path):
    team = Team(tmp_path, rules=(), schedule="every 1s", serve={"token": TOKEN})
    records = busy_repositories(1)
    team.add(*records)
    with worker(team) as (_, log):
        wait_for(lambda: "weighed 0 repositories" in log())
        url = re.search(r"http://\S+", log())[0]
        question = f"{url}/api/commands/explain?what={records[0]['run_id']}&now={at(this_hour() - 200)}"
        assert call(question, TOKEN)[0] == 200
        scans = log().count("scanned ")
        wait_for(lambda: log().count("scanned ") >= scans + 2)
        assert log().count("weighed 1 repository") == 1


def test_explain_answers_from_the_last_analysis_until_the_store_is_written_to(store, tmp_path):
    team = Team(tmp_path, rules=(), schedule="every 1d", sources=[], serve={"token": TOKEN})
    old, new = job(this_hour() - 2), job(this_hour() - 1)
    harness.run("ingest", harness.write_records(tmp_path / "in.jsonl", [old]), "--config", team.file)

    def is_known(record):
        return call(f"{url}/api/commands/explain?what={record['run_id']}", TOKEN)[0] == 200

    with serving(team) as url:
        wait_for(lambda: 'result="done"} 1' in call(url + "/metrics", TOKEN)[1])
        assert is_known(old) and not is_known(new)
        sql(team.store, "DELETE FROM records")
        assert is_known(old), "it did not read the store again"
        assert call(url + "/api/records", TOKEN, json.dumps(new).encode())[0] == 200
        assert is_known(new) and not is_known(old)


def test_a_mistake_in_the_marks_is_told_and_not_hidden_by_the_last_analysis(tmp_path):
    team = Team(tmp_path, rules=(), schedule="every 1d")
    red = job(this_hour() - 1)
    team.add(red)
    with worker(team) as (address, log):
        wait_for(lambda: "scanned" in log())
        harness.run("explain", red["run_id"], "--server", address)
        (tmp_path / "flakecast-marks.yaml").write_text("marks: [{test: x, as: flakey}]")
        for _ in range(2):
            assert "flakey" in harness.run("explain", red["run_id"], "--server", address, status=2).stderr


def test_a_worker_takes_no_verdicts_from_one_with_another_model(tmp_path, postgres, monkeypatch):
    url = postgres.new_database()
    team = Team(tmp_path, rules=(), store=url, schedule="every 1d", sources=[])
    harness.run("ingest", harness.write_records(tmp_path / "in.jsonl", busy_repositories(2)), "--db", url)
    with advisory_lock(url, "scan"), worker(team) as (_, log):
        wait_for(lambda: "for another worker" in log())
    limits = shutil.copytree(harness.ROOT / "model", tmp_path / "model") / "limits.yaml"
    limits.write_text(limits.read_text().replace("siblings: 3", "siblings: 2"))
    monkeypatch.setenv("FLAKECAST_MODEL", str(limits.parent))
    with worker(team) as (_, log):
        wait_for(lambda: "scanned" in log())
        assert log().split("weighed ")[1].startswith("2 repositories")


def test_a_frozen_worker_loses_its_share_and_a_patient_one_keeps_its_connection(tmp_path, postgres):
    with Fleet(tmp_path, postgres, repos=4) as fleet, subprocess.Popen(
            [PROGRAM, "ingest", "-", "--db", fleet.store], stdin=subprocess.PIPE, text=True) as patient:
        wait_for(lambda: sql(fleet.store, "SELECT 1 FROM pg_tables WHERE tablename = 'rounds'"))
        fleet.add_runs("test", -3, "pass")
        fleet.github.load(fleet.records)
        fleet.start_worker()
        fleet.start_worker()
        fleet.publish()
        fleet.wave("a", "fetching", lambda name: fleet.workers[name].send_signal(signal.SIGSTOP))
        assert len(fleet.hook.requests) == 4
        patient.communicate(json.dumps(job(0, finished_at=at(this_hour()))))
        assert patient.returncode == 0

        for process in fleet.workers.values():
            process.send_signal(signal.SIGCONT)
        fleet.add_runs("wave b", -1, "fail", pools=["small"])
        fleet.publish()
        assert len(fleet.hook.requests) == 8 and fleet.stop_workers() == [0, 0]
