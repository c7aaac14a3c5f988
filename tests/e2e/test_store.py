"""What the store keeps, and how it stands up to trouble."""

import fcntl
import json
import random
import resource
import sqlite3
import subprocess
from contextlib import closing, contextmanager

import pytest
from harness import PROGRAM, export, run, scan, verdicts, write_records
from stores import advisory_lock, contents, size_of, sql
from team import FEEDS, Team, at, job

pytestmark = pytest.mark.usefixtures("store")
sqlite_only = pytest.mark.parametrize("store", ["sqlite"], indirect=True)


@pytest.fixture
def ingest(store, tmp_path):
    def written(records):
        file = write_records(tmp_path / "in.jsonl", records)
        return json.loads(run("ingest", file, "--db", store, "--format", "json").stdout)["written"]
    return written


@contextmanager
def locked(store, what):
    """Holds the lock of the `writers`, or of the `scan`."""
    if isinstance(store, str):
        with advisory_lock(store, what):
            yield
    elif what == "scan":
        with open(f"{store}.lock") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield
    else:
        with closing(sqlite3.connect(store, isolation_level=None)) as other:
            other.execute("BEGIN IMMEDIATE")
            yield


def suite(hour, size=300):
    return job(hour, "test", "pass", tests=[{"name": f"tests/test_a.py::test_{n}", "outcome": "pass"}
                                            for n in range(size)])


def test_every_field_comes_back(store, ingest):
    texts = "repo workflow run_id job job_id event branch base_branch commit base_commit tree pool runner component " \
            "actor step message url"
    records = [{
        **{key: f'{key} "é\0\'😀.' for key in texts.split()},
        **{key: at(i) for i, key in enumerate(["run_created_at", "queued_at", "started_at", "finished_at"])},
        "attempt": 2, "pr": 7, "run_number": 2**40, "duration_s": 61.5, "outcome": "fail", "run_outcome": "pass",
        "publishes": True, "labels": {"os": "mac", "python": "3.12"}, "context": {"builder": "1f2e"},
        "tests": [{"name": "a", "outcome": "fail", "duration_s": 0.1, "message": "reset", "file": "a.py"},
                  {"name": "a", "outcome": "pass", "duration_s": 0.2, "file": "a.py"},
                  {"name": "b", "variant": "1", "outcome": "pass", "duration_s": 1.25},
                  {"name": "b", "variant": "2", "outcome": "skip"}]}]
    assert ingest(records) == 1
    assert export("--db", store) == records
    assert ingest(records) == 0


def test_odd_names_stay_apart_and_are_never_taken_for_sql(store, ingest):
    names = ["\0", "\x0100", "\x01", "\\x00", "$1", "%s", "'; DROP TABLE records; --"]
    assert ingest([job(1, name) for name in names]) == len(names)
    assert sorted(record["job"] for record in export("--db", store)) == sorted(names)


def test_a_name_that_is_not_utf_8_is_kept(store, tmp_path):
    (tmp_path / "caf\udce9.xml").write_text('<testsuite><testcase name="a"/></testsuite>')
    for written in (1, 0):
        done = run("ingest", tmp_path / "caf\udce9.xml", "--db", store, "--format", "json", env={"GITHUB_ACTIONS": ""})
        assert json.loads(done.stdout)["written"] == written
    assert export("--db", store) == export(tmp_path / "caf\udce9.xml")


@pytest.mark.parametrize("seed", range(3))
def test_copies_merge_as_they_do_in_one_file(store, ingest, tmp_path, seed):
    run_one = {"repo": "example/shop", "run_id": "1", "job": "test"}
    copies = [{**run_one, "outcome": "running", "started_at": at(1), "runner": "big-3"},
              {**run_one, "outcome": "fail", "finished_at": at(2), "job_id": "77"},
              {**run_one, "tests": [{"name": "a", "outcome": "fail", "message": "reset"}]},
              {**run_one, "tests": [{"name": "b", "outcome": "pass"}], "labels": {"os": "mac"}},
              {"run_id": "2", "job": "no time", "outcome": "pass"}]
    expected = export(write_records(tmp_path / "all.jsonl", copies))
    random.Random(seed).shuffle(copies)
    for copy in copies:
        ingest([copy])
    assert export("--db", store) == expected
    assert [ingest([copy]) for copy in copies] == [0] * len(copies)


def test_passes_take_less_than_two_bytes_each(store, ingest):
    ingest([job(0)])
    empty = size_of(store)  # PostgreSQL starts with some pages for every table and index
    ingest([suite(hour) for hour in range(400)])
    assert (size_of(store) - empty if isinstance(store, str) else size_of(store)) < 2 * 400 * 300
    # One roster, and one order.
    assert sql(store, "SELECT (SELECT count(*) FROM rosters), (SELECT count(*) FROM tests)") == [(2, 300)]


def test_the_window_is_analysed_and_the_rest_is_kept(tmp_path):
    team = Team(tmp_path, window="2d")
    team.add(job(10), job(60), job(100))
    assert team.scan(70)["summary"]["jobs"] == 1
    assert [line["run_id"] for line in verdicts("--config", team.file, "--now", at(20))] == ["build-10"]
    assert len(export("--config", team.file)) == 4
    [note] = scan("--config", team.file)["summary"]["notes"]
    assert "after all 4 records in the store" in note["reason"]


def test_retention_forgets_records_and_their_tests(tmp_path):
    team = Team(tmp_path, window="1d", retention="2d")
    team.add(suite(1, size=5), suite(60, size=2))
    team.scan(2)
    assert len(export("--config", team.file)) == 3
    team.scan(61)
    assert [record["run_id"] for record in export("--config", team.file)] == ["test-60"]
    assert sql(team.store, "SELECT count(*) FROM tests") == [(2,)]


@sqlite_only
@pytest.mark.parametrize("command", [["ingest"], ["scan"], ["scan", "--dry-run"], ["export"]])
@pytest.mark.parametrize("statement, message", [("PRAGMA user_version = 99", "use a newer flakecast"),
                                                ("PRAGMA application_id = 5", "another program's database"),
                                                (None, "not a database")])
def test_a_newer_or_foreign_file_is_refused_untouched(store, ingest, command, statement, message):
    ingest([job(1)])
    if statement:
        sql(store, "PRAGMA journal_mode = DELETE")
        sql(store, statement)
    else:
        store.write_text("shopping list\n" * 100)
    before = {file: file.read_bytes() for file in store.parent.iterdir()}
    error = run(*command, store.with_name("in.jsonl"), "--db", store, status=2).stderr
    assert message in error and str(store) in error
    assert {file: file.read_bytes() for file in store.parent.iterdir()} == before


@pytest.mark.parametrize("damage", ["UPDATE records SET body = substr(body, 1, 20)", "DELETE FROM rosters",
                                    "DELETE FROM tests", "UPDATE records SET body = substr(body, 2)"])
def test_a_damaged_row_is_an_error(store, ingest, damage):
    ingest([suite(1)])
    sql(store, damage)
    assert "the store is damaged" in run("export", "--db", store, status=2).stderr


def test_a_dry_run_changes_nothing(tmp_path):
    def everything():
        return {file: file.read_bytes() for file in tmp_path.iterdir()}, team.database and contents(team.database)

    def rehearse(hour):
        before = everything()
        alerts = team.scan(hour, "--dry-run")["alerts"]
        assert everything() == before
        team.scan(hour)
        assert alerts == [{"sink": "log", "envelope": team.heard()[-1]}]

    team = Team(tmp_path)
    team.add(job(1))
    assert "backlog digest of 1 incident" in team.run("scan", "--dry-run", "--now", at(1)).stdout
    rehearse(1)
    team.add(job(2, "docs"))
    rehearse(2)


def test_a_cursor_outlives_the_process_and_a_new_token(tmp_path):
    def read_with(token):
        team.configure(sources=[{"type": "counter", "runs": 3, "token": token}])
        return team.scan(1, status=3)["summary"]["jobs"]

    team = Team(tmp_path, plugin_dirs=FEEDS)
    assert read_with("first-token") == 3
    sql(team.store, "DELETE FROM records")
    assert read_with("second-token") == 0


@sqlite_only
def test_a_full_disk_is_an_error_and_costs_nothing_that_was_stored(store, ingest):
    ingest([job(1)])
    more = write_records(store.with_name("more.jsonl"), [job(hour, message="x" * 500) for hour in range(2, 2000)])
    done = subprocess.run([PROGRAM, "ingest", more, "--db", store], capture_output=True, text=True,
                          preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000)))
    assert done.returncode == 2
    assert f"the store {store}: " in done.stderr and "free space" in done.stderr
    assert sql(store, "PRAGMA integrity_check") == [("ok",)]
    assert len(export("--db", store)) == 1
    run("ingest", more, "--db", store)
    assert len(export("--db", store)) == 1999


def test_a_locked_store_is_an_error_after_the_timeout_and_can_still_be_read(tmp_path):
    team = Team(tmp_path, lock_timeout="1s")
    team.scan(1)
    with locked(team.store, "writers"):
        assert "another process keeps it locked" in team.run("scan", status=2).stderr
        assert len(export("--config", team.file)) == 1
    team.scan(2)


def test_a_scan_waits_for_another(tmp_path):
    team = Team(tmp_path, lock_timeout="0s")
    team.scan(1)
    with locked(team.store, "scan"):
        assert "another scan of it is still running" in team.run("scan", status=2).stderr
        team.configure(lock_timeout="2m")
        waiting = subprocess.Popen([PROGRAM, "scan", "--config", team.file, "--now", at(2)], text=True,
                                   stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        assert "waiting for another scan" in waiting.stderr.readline()
    waiting.communicate()
    assert waiting.returncode == 0


def test_scans_that_start_together_on_a_new_store_alert_once(tmp_path):
    team = Team(tmp_path)
    team.add(job(1))
    scans = [subprocess.Popen([PROGRAM, "scan", "--config", team.file, "--now", at(1)], stdout=subprocess.DEVNULL)
             for _ in range(6)]
    assert [process.wait() for process in scans] == [0] * 6
    assert len(team.heard()) == 1
