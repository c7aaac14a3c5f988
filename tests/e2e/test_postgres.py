"""What is particular to a PostgreSQL store: its address, its password, and sharing a server."""

import pytest
from harness import export, run, write_records
from postgres_server import PASSWORD, USER
from stores import contents, sql
from team import Team, at, job


@pytest.fixture
def history_file(tmp_path):
    return write_records(tmp_path / "in.jsonl", [job(1)])


@pytest.mark.parametrize("spoil, message", [
    (lambda url: url.replace(PASSWORD, "not-" + PASSWORD), "password authentication failed"),
    (lambda url: url + "_missing", "does not exist"),
    (lambda url: url + "?sslmod=require", "is malformed"),
    (lambda url: url.replace(PASSWORD, f"{PASSWORD}%zz"), "is malformed"),
    (lambda url: url.replace(PASSWORD, f"a@{PASSWORD}"), "is malformed"),
    (lambda url: url.replace(PASSWORD, f"{PASSWORD}/{PASSWORD}"), "is malformed"),
    (lambda url: url.replace(f":{PASSWORD}", "") + f"_missing?password={PASSWORD}", "does not exist"),
    (lambda url: url.replace("postgresql://", "postgresql:/"), "starts with postgresql://"),
    (lambda url: url.replace("postgresql://", "mysql://"), "starts with postgresql://")])
def test_a_bad_address_is_an_error_without_the_password(postgres, tmp_path, history_file, spoil, message):
    url = spoil(postgres.url())
    team = Team(tmp_path, store=url)
    for done in (run("ingest", history_file, "--db", url, "--verbose", status=2), team.run("check", status=2),
                 team.run("scan", status=2), run("export", "--db", url, status=2)):
        assert message in done.stderr
        assert "sesame" not in done.stdout + done.stderr


def test_the_password_may_come_from_the_environment_and_is_never_stored(postgres, tmp_path):
    url = postgres.new_database()
    team = Team(tmp_path, store=url.replace(PASSWORD, "${DB_PASSWORD}"))
    team.add(job(1, message=f"cannot log in with {PASSWORD}"))
    team.scan(1, env={"DB_PASSWORD": PASSWORD})
    [_, record] = export("--db", url.replace(f":{PASSWORD}", ""), env={"PGPASSWORD": PASSWORD})
    assert record["message"] == "cannot log in with ***"
    assert PASSWORD.encode() not in contents(url)


def test_a_reader_creates_nothing(postgres, tmp_path):
    url = postgres.new_database()
    before = contents(url)
    team = Team(tmp_path, store=url)
    team.run("check")
    team.run("scan", "--dry-run", "--now", at(1))
    name = url.replace(f"{USER}:{PASSWORD}", USER)
    assert f"the store {name} does not exist" in team.run("incidents", status=2).stderr
    assert contents(url) == before


@pytest.mark.parametrize("statement, message", [("UPDATE flakecast_schema SET version = 99", "use a newer flakecast"),
                                                ("DROP TABLE flakecast_schema", "another program's database")])
def test_a_newer_or_foreign_database_is_refused_untouched(postgres, history_file, statement, message):
    url = postgres.new_database()
    run("ingest", history_file, "--db", url)
    sql(url, statement)
    before = contents(url)
    for command in (["ingest"], ["scan"], ["scan", "--dry-run"], ["export"]):
        assert message in run(*command, history_file, "--db", url, status=2).stderr
    assert contents(url) == before


def test_a_database_in_another_encoding_is_refused(postgres, history_file):
    url = postgres.new_database("ENCODING LATIN1 TEMPLATE template0")
    assert "must be UTF8" in run("ingest", history_file, "--db", url, status=2).stderr


def test_each_schema_is_a_store_of_its_own(postgres, tmp_path):
    url = postgres.new_database()
    sql(url, "CREATE TABLE orders (id BIGINT); CREATE SCHEMA a; CREATE SCHEMA b")
    stores = {name: f"{url}?options=-csearch_path%3D{name}" for name in "ab"}
    for name, store in stores.items():
        run("ingest", write_records(tmp_path / "in.jsonl", [job(1, name)]), "--db", store)
    assert {name: [record["job"] for record in export("--db", store)] for name, store in stores.items()} == {
        "a": ["a"], "b": ["b"]}


def test_records_and_cursors_can_be_partitioned_by_repository(postgres, tmp_path, history_file):
    url = postgres.new_database()
    run("ingest", history_file, "--db", url)
    for table in ("records", "state"):
        sql(url, f"ALTER TABLE {table} RENAME TO whole; CREATE TABLE {table} (LIKE whole INCLUDING ALL) "
                 "PARTITION BY HASH (repo); DROP TABLE whole;" + "".join(
                     f"CREATE TABLE {table}_{n} PARTITION OF {table} FOR VALUES WITH (MODULUS 2, REMAINDER {n});"
                     for n in range(2)))
    team = Team(tmp_path, store=url)
    team.add(*(job(1, repo=f"example/r{n}") for n in range(10)))
    assert team.scan(1)["summary"]["jobs"] == team.scan(2)["summary"]["jobs"] == 11
    assert sql(url, "SELECT count(DISTINCT tableoid::bigint) FROM records") == [(2,)]
