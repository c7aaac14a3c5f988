"""init, check, alerts test and serve."""

import json
import re
import signal
import subprocess
import time
import urllib.error
import urllib.request
from contextlib import contextmanager

import pytest
from harness import PROGRAM, run, write_records
from http_receiver import HANG, HttpReceiver, Response
from team import LOG, START, Team, gist, job, wait_for


def test_what_init_writes_works_and_is_never_overwritten(tmp_path):
    assert "flakecast init" in run("check", cwd=tmp_path, status=2).stderr
    run("init", cwd=tmp_path)
    assert "All is in order" in run("check", cwd=tmp_path).stdout
    assert not (tmp_path / "flakecast.db").exists()
    run("ingest", write_records(tmp_path / "h.jsonl", [job(1)]), cwd=tmp_path)
    run("alerts", "test", cwd=tmp_path)
    assert json.loads((tmp_path / "alerts.jsonl").read_text())["change"] == "test"
    assert "already exists" in run("init", cwd=tmp_path, status=2).stderr


def test_the_workflow_sets_every_variable_that_its_config_reads(tmp_path):
    run("init", "--github", cwd=tmp_path)
    workflow = (tmp_path / ".github/workflows/flakecast.yml").read_text()
    read = set(re.findall(r"\$\{(\w+)\}", (tmp_path / ".github/flakecast.yaml").read_text()))
    assert read - set(re.findall(r"^ +([A-Z_]+):", workflow, re.M)) == {"GITHUB_REPOSITORY", "GITHUB_API_URL"}
    env = {"FLAKECAST_STORE": "s.db", "GITHUB_REPOSITORY": "example/shop", "GITHUB_TOKEN": "plain-words",
           "GITHUB_API_URL": "http://127.0.0.1/api", "SLACK_WEBHOOK_URL": "http://127.0.0.1/hook"}
    assert "1 source and 1 sink" in run("check", "--config", ".github/flakecast.yaml", cwd=tmp_path, env=env).stdout


@pytest.mark.parametrize("line, message", [
    ("sinks: {a: {type: file, pth: x}}", '2:25: unknown option "pth"; the nearest is "path"'),
    ("sinks: {a: {type: slak}}", 'the nearest is "slack"'),
    ("sinks: {a: {type: webhook, url: '${UNSET_URL}'}}", "2:33: the environment variable UNSET_URL is not set"),
    ("sinks: {a: {type: webhook, url: '${file:absent}'}}", "absent cannot be read"),
    ("sinks: {a: {type: webhook, url: '${OPEN'}}", "is never closed"),
    ("sinks: {team: {type: file}}\nroutes: [{to: taem}]", '3:15: unknown sink "taem"; the nearest is "team"'),
    ("routes: [{match: {kinds: x}, to: []}]", 'unknown key "kinds"; the nearest is "kind"'),
    ("alerts: {hold: soon}", '"hold" must be a duration'),
    ("schedule: '61 * * * *'", "2:11: the minute must be from 0 to 59"),
    ("retention: 30d", "at least the window"),
    ("codeowners: absent", "absent: it cannot be read"),
    ("sources: [{type: records, path: absent}]", "there is no absent"),
    ("store: absent/store.db", "its folder does not exist"),
    ("store: 'redis://ci:hunter22@db/0'", "2:8: the store must be a file"),
])
def test_check_names_the_mistake(tmp_path, line, message):
    (tmp_path / "flakecast.yaml").write_text(f"trunk: main\n{line}\n")
    assert message in run("check", cwd=tmp_path, status=2).stderr


def test_check_remarks_on_a_routed_kind_that_nothing_makes(tmp_path):
    team = Team(tmp_path, routes=[{"match": {"kind": ["flaky-test", "breakage", "bad_*"]}, "to": ["log"]}])
    remark, = team.run("check").stderr.splitlines()
    assert '"flaky-test"' in remark and 'the nearest is "flaky_test"' in remark


def test_variables_have_defaults_and_an_escape(tmp_path):
    team = Team(tmp_path, sinks={"log": {"type": "file", "path": "${NAME}-${UNSET:-b}-$${c}"}})
    team.run("alerts", "test", env={"NAME": "a"})
    assert (tmp_path / "a-b-${c}").exists()


def test_alerts_test_says_which_sinks_work(tmp_path):
    with HttpReceiver() as receiver:
        team = Team(tmp_path, sinks={"hook": {"type": "webhook", "url": receiver.url}, "log": LOG})
        receiver.script = [Response(404)]
        done = team.run("alerts", "test", "--format", "json", status=3)
        assert json.loads(done.stdout) == {"sent": ["log"]} and "sink hook: " in done.stderr
        assert json.loads(team.run("alerts", "test", "hook", "--format", "json").stdout) == {"sent": ["hook"]}
    assert 'the nearest is "hook"' in team.run("alerts", "test", "hok", status=2).stderr
    assert not team.store.exists()


@contextmanager
def serving(team):
    process = subprocess.Popen([PROGRAM, "serve", "--config", team.file, "--listen", "127.0.0.1:0"], text=True,
                               stderr=subprocess.PIPE)
    try:
        yield re.search(r"http://\S+", process.stderr.readline())[0]
        process.send_signal(signal.SIGTERM)
        assert process.communicate(timeout=60)[1].endswith("stopped\n")
        assert process.returncode == 0
    finally:
        process.kill()
        process.wait()


def get(url):
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url, timeout=30) as response:
            return response.status, response.read().decode()
    except urllib.error.HTTPError as error:
        return error.code, ""


def this_hour():
    return (time.time() - START.timestamp()) // 3600


def test_serve_scans_on_schedule_and_reports(tmp_path):
    team = Team(tmp_path, schedule="every 1s")
    team.add(job(this_hour(), outcome="pass", name="docs"))
    with serving(team) as url:
        wait_for(lambda: "flakecast_records 1\n" in get(url + "/metrics")[1])
        team.add(job(this_hour()))
        wait_for(lambda: 'flakecast_open_incidents{kind="red",severity="warning"} 1\n' in get(url + "/metrics")[1])
        assert 'flakecast_alerts_sent_total{sink="log"} 1\n' in get(url + "/metrics")[1]
        assert get(url + "/healthz") == (200, "ok\n")
        assert "cannot listen on" in team.run("serve", "--listen", url.removeprefix("http://"), status=2).stderr
        (tmp_path / "rules.yaml").write_text("alerts: 5")
        wait_for(lambda: get(url + "/healthz")[0] == 503)
    assert [gist(envelope) for envelope in team.heard()] == [("opened", "build is red")]


def test_serve_retries_between_scans_and_stops_though_a_sink_hangs(tmp_path):
    with HttpReceiver() as receiver:
        team = Team(tmp_path, schedule="every 1d", alerts={"timeout": "10m"},
                    sinks={"hook": {"type": "webhook", "url": receiver.url}})
        team.add(job(this_hour()))
        receiver.script = [Response(503), HANG]
        with serving(team):
            wait_for(lambda: len(receiver.requests) == 2)
        team.run("scan")
    assert len(receiver.requests) == 3
    assert len({request.json()["alert_id"] for request in receiver.requests}) == 1


@pytest.mark.parametrize("address", ["8710", ":8710", "127.0.0.1:", "127.0.0.1:99999"])
def test_serve_needs_a_host_and_a_port(tmp_path, address):
    assert "--listen must be HOST:PORT" in Team(tmp_path).run("serve", "--listen", address, status=2).stderr
