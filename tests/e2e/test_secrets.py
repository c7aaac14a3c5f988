"""No secret in a record reaches an output or the store, and a masked name works as any other."""

import base64
import hashlib
import hmac
import json
import random
import re
import string
import subprocess
import sys
import zlib
from pathlib import Path
from xml.sax.saxutils import quoteattr

import pytest
from harness import export, run, write_records
from histories import results, stamp
from http_receiver import HttpReceiver
from slack_server import SlackServer
from smtp_server import SmtpServer
from stores import contents, sql
from team import LOG, Team, at, job, red_rule

GITHUB = "ghp" + "_"
KEY = "-----{} RSA PRIVATE" + " KEY-----"
SHAPES = [GITHUB + "{}", "\x1b[31m" + GITHUB + "{}", "postgres://u:{}@db", "https://example.com/a?token={}&b=1",
          "password: {}", "--password {}", "SECRET_KEY={}", "X-Api-Key: {}", "AccountKey={};",
          KEY.format("BEGIN") + "\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,0A\n\n{}\n" + KEY.format("END")]
FIELDS = ("repo workflow run_id job job_id event branch base_branch commit base_commit tree pool runner component "
          "actor step message url shard log_excerpt log_url").split()
FIRST, SECOND = (GITHUB + pair * 18 for pair in ("a1", "b2"))


def bytes_of(store):
    """Of its files, and so also of the rows that were deleted."""
    if isinstance(store, Path):
        return b"".join(file.read_bytes() for file in store.parent.glob(store.name + "*"))
    sql(store, "CHECKPOINT")
    files = sql(store, "SELECT encode(pg_read_binary_file(pg_relation_filepath(oid)), 'hex') || 'x' FROM pg_class "
                       "WHERE relnamespace = 'public'::regnamespace")
    return contents(store) + b"".join(bytes.fromhex(file[:-1]) for file, in files)


def all_output(team, hour):
    """Of the commands that only read."""
    now, page = ["--now", at(hour)], team.folder / "report.html"
    commands = [["export"], ["report", "--html", page, *now]]
    for form in ("text", "json"):
        commands += [[*command, "--format", form] for command in (
            ["scan", "--dry-run", *now], ["verdicts", *now], ["quarantine", *now], ["incidents"])]
    printed = "".join(done.stdout + done.stderr for done in (team.run(*command) for command in commands))
    packed = re.findall(r'<script type="text/plain" id="[^"]*">([^<]*)', page.read_text())
    assert packed
    return printed + page.read_text() + "".join(zlib.decompress(base64.b64decode(part)).decode() for part in packed)


@pytest.mark.parametrize("seed", range(2))
def test_secrets_planted_in_every_field_are_found_nowhere(store, tmp_path, seed):
    chance, planted = random.Random(seed), []

    def secret():
        planted.append("x7" + "".join(chance.choices(string.ascii_letters + string.digits, k=34)))
        return planted[-1]

    with SlackServer() as slack, SmtpServer(tmp_path) as smtp, HttpReceiver() as hook:
        team = Team(tmp_path, sinks={
            "log": LOG, "slack": {"type": "slack", **slack.webhook_options},
            "hook": {"type": "webhook", "url": hook.url},
            "mail": {"type": "email", **smtp.options, "from": "ci@example.com", "to": ["oncall@example.com"]}})
        team.configure(detectors={})
        team.scan(0)
        for shape in SHAPES:
            def text():
                return chance.choice(["{}", "a[{}]", "a ({})", "a {} b"]).format(shape.format(secret()))
            fields = {**{field: text() for field in FIELDS}, "labels": {text(): text(), "password": secret()},
                      "context": {text(): text(), "API_TOKEN": secret()}}
            test = {field: text() for field in ("name", "variant", "file", "message")}
            team.add(*({**job(1 + number / 10, outcome=outcome), **fields, "run_id": f"{number} {fields['run_id']}",
                        "attempt": attempt, "tests": [{**test, "outcome": outcome}]}
                       for number in range(4) for attempt, outcome in ((1, "fail"), (2, "pass"))))
        told = json.dumps(team.scan(2)) + json.dumps(team.heard())
    assert slack.messages and smtp.received and hook.requests and "***" in told
    told += json.dumps([slack.messages, [request.json() for request in hook.requests]])
    told += "".join(f"{mail.message['Subject']} {part.get_content()}" for mail in smtp.received
                    for part in mail.message.walk() if not part.is_multipart())
    everything = told + all_output(team, 2) + bytes_of(store).decode("latin-1")
    places = [everything.find(secret[:10]) for secret in planted]
    assert [everything[max(0, place - 60):place + 60] for place in places if place >= 0] == []
    assert len(export("--db", store)) == len(team.records)
    assert export("-", stdin=team.run("export").stdout) == export("--db", store), "masking twice changes nothing"


def tag(secret, key="flakecast"):
    return "***" + "".join(chr(ord("g") + byte % 16) for byte in hmac.digest(key.encode(), secret.encode(),
                                                                             hashlib.sha256)[:8])


@pytest.mark.parametrize("key", ["", "of our own"])
def test_names_that_differ_only_in_a_secret_stay_apart(tmp_path, key):
    tokens = [FIRST, SECOND]
    file = write_records(tmp_path / "h.jsonl", [
        job(1, f"deploy {token}", run_id="1", step=f"deploy {token}", **results((), [f"t[{t}]" for t in tokens]))
        for token in tokens])
    records = export(file, env={"FLAKECAST_MASK_KEY": key})
    tags = sorted(tag(token, key or "flakecast") for token in tokens)
    assert [(record["job"], record["step"]) for record in records] == [(f"deploy {t}", "deploy ***") for t in tags]
    assert [test["name"] for test in records[0]["tests"]] == [f"t[{tag(t, key or 'flakecast')}]" for t in tokens]


def test_a_token_that_is_a_new_id_in_each_run_leaves_one_test(history):
    for number in range(0, 24, 3):
        first, again, other = (f"test_get[token={0xabcdef012345 + number + n:x}]" for n in range(3))
        history.pull().job(**results({first: "reset"}, [first])).job(attempt=2, **results((), [again]))
        history.push().job(**results((), [other]))
    assert run("quarantine", history.file, "--for", "gtest").stdout == "-test_get[token=*]\n"


def test_a_masked_test_is_explained_gated_marked_and_quarantined(history, tmp_path):
    flaky, steady = f"test_it.py::test_login[{FIRST}]", f"test_it.py::test_login[{SECOND}]"
    tests, masked = [flaky, steady, *(f"test_it.py::test_{n}" for n in range(20))], flaky.replace(FIRST, tag(FIRST))
    for _ in range(8):
        history.pull().job(**results({flaky: "timed out"}, tests)).job(attempt=2, **results((), tests))
        for each in history.runs(6):
            each.job(**results((), tests))
    (tmp_path / "flakecast.yaml").write_text("store: ci.db")
    run("ingest", history.file, cwd=tmp_path)

    def shown(*args, status=0):
        done = run(*args, "--now", stamp(history.minute + 30), cwd=tmp_path, status=status)
        assert GITHUB not in done.stdout + done.stderr
        return done

    def gate(failing, status):
        (tmp_path / "report.xml").write_text("<testsuite>" + "".join(
            f"<testcase name={quoteattr(name)}>" + '<failure message="timed out"/>' * (name == failing) + "</testcase>"
            for name in tests) + "</testsuite>")
        shown("gate", "report.xml", "--repo", "acme/app", "--run-id", "9000", "--job", "test", "--commit", "f00",
              "--branch", "mine", "--event", "pull_request", status=status)

    assert masked in shown("explain", flaky).stdout == shown("explain", masked).stdout
    gate(flaky, 0)
    gate(steady, 1)

    assert shown("quarantine", "--for", "list").stdout == masked + "\n"
    assert shown("quarantine", "--for", "gtest").stdout == "-test_it.py??test_login[*]\n"
    assert shown("quarantine", "--for", "ctest").stdout == "^test_it\\.py::test_login\\[.+\\]$\n"
    plugin = shown("quarantine", "--for", "pytest", "--only")
    assert "takes every test that fits" in plugin.stderr
    (tmp_path / "quarantine.py").write_text(plugin.stdout)
    (tmp_path / "test_it.py").write_text(
        f"import pytest\ndef test_0(): pass\n@pytest.mark.parametrize('x', ['{FIRST}'])\ndef test_login(x): pass\n")
    listed = subprocess.run([sys.executable, "-B", "-m", "pytest", "-p", "quarantine", "--collect-only", "-q"],
                            cwd=tmp_path, capture_output=True, text=True).stdout
    assert [line for line in listed.splitlines() if "::" in line] == [flaky]

    marks = tmp_path / "marks.yaml"
    assert "covers 8 red jobs" in shown("mark", flaky, "--as", "broken", "--marks", marks).stdout
    assert masked in marks.read_text()
    for name in (masked, flaky):
        marks.write_text(marks.read_text().replace(masked, name))
        assert f"{masked} is marked as broken" in shown("verdicts", "--format", "json", "--marks", marks).stdout


# A store of an earlier release is made by storing texts that are no secrets, and then changing a letter of each.
HARMLESS = {"ghq_": GITHUB, "passwerd": "password"}
OLD_SECRETS = [FIRST, SECOND, "hunter22", "hunter33", "hunter44", "hunter55"]
COLUMNS = {"records": ["repo", "job", "run_id", "body"], "tests": ["body"], "incidents": ["body"],
           "alerts": ["summary", "envelope"], "state": ["value"]}


def replaced(value, pairs):
    text = json.dumps(value)
    for old, new in pairs:
        text = text.replace(old, new)
    return json.loads(text)


def make_old(store, version):
    for table, columns in COLUMNS.items():
        for column, (old, new) in ((column, pair) for column in columns for pair in HARMLESS.items()):
            if column not in ("body", "value") or table == "incidents":
                sql(store, f"UPDATE {table} SET {column} = replace({column}, '{old}', '{new}')")
            elif isinstance(store, Path):
                for row, body in sql(store, f"SELECT rowid, {column} FROM {table}"):
                    body = body.replace(old.encode(), new.encode()).hex()
                    sql(store, f"UPDATE {table} SET {column} = x'{body}' WHERE rowid = {row}")
            else:
                sql(store, f"UPDATE {table} SET {column} = "
                           f"decode(replace(encode({column}, 'escape'), '{old}', '{new}'), 'escape')")
    if version == 1:
        for statement in ("DROP TABLE rounds", "DROP TABLE shares", "ALTER TABLE state RENAME TO newer",
                          "CREATE TABLE state AS SELECT scope, name, value FROM newer", "DROP TABLE newer"):
            sql(store, statement)
    sql(store, f"PRAGMA user_version = {version}" if isinstance(store, Path) else
        f"UPDATE flakecast_schema SET version = {version}")


@pytest.fixture(params=[1, 2])
def old_team(request, store, tmp_path):
    """Its incident has been announced, and the alert waits to be sent again."""
    team = Team(tmp_path, rules=[red_rule(window="9h")])
    records = [job(1, "deploy password=hunter22", step="login --password hunter33", context={"password": "hunter44"},
                   **results([f"t[{FIRST}]"], [f"t[{FIRST}]", f"t[{SECOND}]", "plain"])),
               job(1, "unit", repo="shop?password=hunter55", **results((), [f"t[{SECOND}]", "plain"]))]
    team.add(*replaced(records, [(new, old) for old, new in HARMLESS.items()]))
    team.scan(1.5)
    (tmp_path / "log.jsonl").unlink()
    sql(store, "UPDATE alerts SET status = 'waiting'")
    make_old(store, request.param)
    team.records[1:] = records
    team.add()
    assert leaked(bytes_of(store).decode("latin-1")) == OLD_SECRETS
    return team


def leaked(text):
    return [secret for secret in OLD_SECRETS if secret in text]


def test_an_older_store_is_read_and_copied_without_its_secrets(old_team, tmp_path):
    before = contents(old_team.store)
    assert leaked(all_output(old_team, 2)) == []
    old_team.run("store", "copy", tmp_path / "copy.db")
    assert leaked(bytes_of(tmp_path / "copy.db").decode("latin-1")) == []
    assert export("--db", tmp_path / "copy.db") == export("--db", old_team.store) == export(old_team.history)
    assert contents(old_team.store) == before


def test_a_writer_erases_the_secrets_of_an_older_store_and_keeps_the_rest(old_team):
    incidents = old_team.incidents()
    old_team.run("ingest", "-", stdin=json.dumps(old_team.records[0]))
    assert leaked(bytes_of(old_team.store).decode("latin-1")) == []
    assert export("--db", old_team.store) == export(old_team.history)
    assert old_team.incidents() == incidents
    assert old_team.news(2) == [("backlog", [f"deploy password={tag('hunter22')} is red"])], "and nothing opens anew"
    assert leaked(json.dumps(old_team.heard())) == []
    assert sql(old_team.store, "SELECT count(*) FROM records") == [(3,)]
