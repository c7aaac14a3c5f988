"""A store moves between databases and from release to release, and carries on where it was."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from harness import export, run
from stores import sql
from team import FEEDS, Team, at, job

SCHEMA_1 = Path(__file__).with_name("store_schema_1.sql")


def busy_team(folder):
    """It has a cursor, an incident that was announced, and an alert that still waits for a sink."""
    team = Team(folder, plugin_dirs=FEEDS)
    team.configure(sources=[*team.config["sources"], {"type": "counter", "runs": 3, "from": at(1)}])
    team.add(job(1, tests=[{"name": "a", "outcome": "fail", "message": "reset"}]))
    team.scan(1.5)
    sql(team.store, "UPDATE alerts SET status = 'waiting'")
    sql(team.store, "INSERT INTO receipts VALUES ('log', 'an incident', x'00ff')")
    return team


def tables(file):
    return {name: sorted(sql(file, f"SELECT * FROM {name}"))
            for name, in sql(file, "SELECT name FROM sqlite_master WHERE type = 'table'")}


def test_a_copy_there_and_back_changes_no_row(postgres, tmp_path):
    team, url, back = busy_team(tmp_path), postgres.new_database(), tmp_path / "back.db"
    assert "Copied 5 records, 2 incidents, 1 alert" in team.run("store", "copy", url).stdout
    assert json.loads(run("store", "copy", back, "--db", url, "--format", "json").stdout)["records"] == 5
    assert tables(back) == tables(team.store)
    assert [name for name, rows in tables(back).items() if not rows] == ["rounds", "shares"]


def test_a_team_that_moves_to_postgresql_hears_nothing_anew(postgres, tmp_path):
    team, url = busy_team(tmp_path), postgres.new_database()
    incidents = team.incidents()
    team.run("store", "copy", url)
    team.store.unlink()
    team.configure(store=url)
    assert team.incidents() == incidents
    sql(url, "DELETE FROM records WHERE run_id = '0'")
    assert team.scan(1.5)["summary"]["jobs"] == 4, "the cursor came along"
    first, waiting = team.heard()
    assert waiting == first


def test_export_and_ingest_move_a_history(postgres, tmp_path):
    team, url = busy_team(tmp_path), postgres.new_database()
    run("ingest", "-", "--db", url, stdin=team.run("export").stdout)
    assert export("--db", url) == export("--db", team.store)


def test_a_copy_needs_a_store_and_an_empty_place(tmp_path):
    other = tmp_path / "other.db"
    assert "does not exist" in run("store", "copy", other, "--db", tmp_path / "none.db", status=2).stderr
    assert not other.exists()
    team = busy_team(tmp_path)
    shutil.copy(team.store, other)
    before = tables(other)
    for target in (other, team.store):
        assert "it is not empty" in team.run("store", "copy", target, status=2).stderr
    assert tables(other) == tables(team.store) == before


@pytest.fixture
def old(tmp_path):
    with closing(sqlite3.connect(tmp_path / "old.db")) as connection:
        connection.executescript(SCHEMA_1.read_text())
    return tmp_path / "old.db"


def seen_in(store):
    return export("--db", store), json.loads(run("incidents", "--db", store, "--format", "json").stdout)


def test_a_store_of_schema_1_is_read_and_copied_as_it_is(old, postgres):
    before, url = old.read_bytes(), postgres.new_database()
    records, incidents = seen_in(old)
    assert [(record["job"], record["tests"][0]["message"]) for record in records] == [("test", "reset")]
    assert [incident["title"] for incident in incidents] == ["test is red"]
    run("scan", "--dry-run", "--db", old, "--now", "2026-03-03")
    run("store", "copy", url, "--db", old)
    assert seen_in(url) == (records, incidents)
    assert sql(url, "SELECT DISTINCT repo FROM state WHERE scope LIKE 'source/%'") == [("acme/app",)]
    assert old.read_bytes() == before


def test_a_writer_migrates_a_store_of_schema_1_whole(old):
    rows, seen = tables(old), seen_in(old)
    run("ingest", "-", "--db", old, stdin=run("export", "--db", old).stdout)
    assert sql(old, "PRAGMA user_version") == [(4,)]
    assert seen_in(old) == seen
    assert sorted(sql(old, "SELECT scope, name, value FROM state")) == rows.pop("state")
    assert sql(old, "SELECT DISTINCT repo FROM state WHERE scope LIKE 'source/%'") == [("acme/app",)]
    assert {name: tables(old)[name] for name in rows} == rows
