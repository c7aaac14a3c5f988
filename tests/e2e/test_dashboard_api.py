"""What `serve` shows over its API, who may see it, and what CI jobs push to it."""

import gzip
import json
import os
import sqlite3
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import pytest
from harness import export, run, write_records
from histories import TESTS
from http_receiver import HttpReceiver, Response
from service import get, serving
from team import Team, job, this_hour, wait_for

TOKEN = "a-token-for-these-tests"
AS_CLIENT = {"FLAKECAST_TOKEN": TOKEN, "no_proxy": "127.0.0.1"}


def ask(url, body=None, token=TOKEN, **headers):
    """The status, and the JSON or the sentence."""
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    request = urllib.request.Request(url, body, {**headers, **({"Authorization": f"Bearer {token}"} if token else {})})
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=60) as response:
            return response.status, json.load(response)
    except urllib.error.HTTPError as error:
        return error.code, error.read().decode()


def junit(failing=(), tests=TESTS, message="timed out"):
    failure = f'<failure message="{message}"/>'
    cases = "".join(f'<testcase name="{name}">{failure if name in failing else ""}</testcase>' for name in tests)
    return f"<testsuite>{cases}</testsuite>"


@contextmanager
def central(folder, **serve):
    team = Team(folder, schedule="every 1d", serve={"token": TOKEN, **serve})
    with serving(team) as url:
        wait_for(lambda: 'scans_total{result="done"} 1' in get(url + "/metrics")[1])
        yield team, url


def stored(team):
    return [record for record in export("--config", team.file) if record["job"] != "lint"]


def test_an_alert_links_to_a_page_that_lists_it(tmp_path, store):
    team = Team(tmp_path, schedule="every 1s", serve={"url": "https://ci.example.com/flakecast/"},
                owners=[{"match": {"kind": "red"}, "owner": "@builders"}])
    team.add(job(this_hour(), outcome="pass", name="docs"))
    with serving(team) as url:
        wait_for(lambda: ask(url + "/api/summary")[1]["jobs"] == 1)
        team.add(job(this_hour()))
        finding = wait_for(team.heard)[0]["finding"]
        assert finding["url"] == "https://ci.example.com/flakecast/#/incident?id=" + finding["id"]
        page = f"{url}/api/incident?id={finding['id']}"
        wait_for(lambda: ask(page)[0] == 200 and ask(page)[1]["alerts"][0]["status"] == "sent")
        incident = ask(page)[1]
        assert [(alert["sink"], alert["summary"]) for alert in incident["alerts"]] == [("log", "opened: build is red")]
        assert incident["owners"] == ["@builders"]
        assert ask(url + "/api/incident?id=other") == (404, "The history has no such thing.\n")


def test_a_mistaken_request_is_told_its_mistake(tmp_path):
    mistakes = {"overvew": "there is no view at /api/overvew; the views are audit, ",
                "test": 'needs the parameter "name"',
                "job?name=&repo=r": 'needs the parameter "name"', "run?repo=r": 'needs the parameter "id"',
                "test?nmae=a": 'no parameter "nmae"; it takes name and repo', "summary?repo=r": "it takes none",
                "audit?id=r": "it takes repo and owner", "search?q=%20": 'needs the parameter "q"',
                "incident?id=a&evidence=9": "must be all"}
    with serving(Team(tmp_path)) as url:
        for path, complaint in mistakes.items():
            status, said = ask(f"{url}/api/{path}")
            assert status == 400 and complaint in said, path


def test_an_incident_is_shown_while_the_database_is_down(tmp_path, postgres):
    team = Team(tmp_path, store=postgres.new_database(), schedule="every 1d")
    team.add(job(this_hour()))
    with serving(team) as url:
        wait_for(lambda: 'scans_total{result="done"} 1' in get(url + "/metrics")[1])
        [brief] = wait_for(lambda: ask(url + "/api/incidents")[1]["incidents"])
        page = f"{url}/api/incident?id={brief['id']}"
        wait_for(lambda: ask(page)[1]["alerts"])
        postgres.crash()
        try:
            status, incident = ask(page)
        finally:
            postgres.start()
    assert (status, incident["title"], incident["alerts_unavailable"]) == (200, "build is red", True)
    assert "alerts" not in incident


@pytest.mark.parametrize("view, name", [("job", "build"), ("test", "pays")])
def test_a_test_or_job_is_shown_for_one_repository(tmp_path, view, name):
    team = Team(tmp_path, rules=())
    for repo, outcomes in (("a/calm", ["pass"] * 3), ("b/red", ["pass", "fail"])):
        team.add(*(job(this_hour() - 5 + hour, outcome=outcome, repo=repo, tests=[{"name": "pays", "outcome": outcome}])
                   for hour, outcome in enumerate(outcomes)))
    team.run("scan")
    with serving(team) as url:
        pages = [ask(f"{url}/api/{view}?name={name}{repo}")[1] for repo in ("&repo=a/calm", "&repo=b/red", "")]
        assert ask(f"{url}/api/{view}?name={name}&repo=other")[0] == 404
    assert [(page["repo"], page["runs"], page["failed"]) for page in pages] == [
        ("a/calm", 3, 0), ("b/red", 2, 1), ("b/red", 2, 1)]
    assert pages[0]["repos"] == ["a/calm", "b/red"]


def test_a_run_names_its_namesakes_and_a_filter_keeps_to_one_repository(tmp_path):
    team = Team(tmp_path, owners=[{"match": {"repo": "b/red"}, "owner": "@b"}])
    team.add(job(this_hour(), outcome="pass", repo="a/calm", run_id="7"), job(this_hour(), repo="b/red", run_id="7"))
    team.run("scan")
    with serving(team) as url:
        page = ask(url + "/api/run?id=7")[1]
        filters = ("repo=a/calm", "repo=b/red", "owner=@b", "owner=-", "repo=a/calm&owner=@b")
        for view in ("incidents", "runs"):
            assert [ask(f"{url}/api/{view}?{only}")[1]["total"] for only in filters] == [0, 1, 1, 0, 0], view
        assert [row["repo"] for row in ask(url + "/api/search?q=7&owner=@b")[1]["runs"]] == ["b/red"]
        assert ask(url + "/api/pool?name=build")[0] == 404
    assert (page["runs"][0]["repo"], page["state"]) == ("a/calm", "green")
    assert [(other["repo"], other["state"]) for other in page["namesakes"]] == [("b/red", "red")]


def test_a_run_of_a_named_repository_lists_twenty_of_its_namesakes(tmp_path):
    team = Team(tmp_path)
    team.add(*(job(this_hour(), repo=f"acme/app{number}", run_id="7") for number in range(25)))
    team.run("scan")
    with serving(team) as url:
        pages = [ask(url + "/api/run?id=7" + named)[1] for named in ("", "&repo=acme/app3")]
    assert [(len(page["namesakes"]), page.get("more_namesakes")) for page in pages] == [(24, None), (20, 4)]


def test_pages_show_the_store_while_the_first_scan_hangs(tmp_path, store):
    team = Team(tmp_path)
    team.add(job(this_hour()))
    team.run("scan")
    os.mkfifo(tmp_path / "slow")
    team.configure(sources=[{"type": "records", "path": "slow"}])
    with serving(team) as url, open(tmp_path / "slow", "w") as source:
        assert [brief["title"] for brief in ask(url + "/api/overview")[1]["gravest"]] == ["build is red"]
        assert 'scans_total{result="done"} 0' in get(url + "/metrics")[1]
        source.write(json.dumps(job(this_hour())))


def test_every_worker_shows_what_one_has_analysed(tmp_path, postgres):
    team = Team(tmp_path, store=postgres.new_database(), schedule="every 2s")
    team.add(job(this_hour(), outcome="pass", name="docs"))
    with serving(team) as first, serving(team) as second:
        assert [ask(url + "/api/incidents")[1]["total"] for url in (first, second)] == [0, 0]
        team.add(job(this_hour()))
        wait_for(lambda: all(ask(url + "/api/incidents")[1]["total"] == 1 for url in (first, second)))


def test_without_a_token_it_is_local_and_read_only(tmp_path):
    team = Team(tmp_path, serve={"url": "https://ci.example.com", "hosts": ["proxy.example.com"]})
    assert 'needs a "token"' in team.run("serve", "--listen", "0.0.0.0:0", status=2).stderr
    with serving(team) as url:
        hosts = ["localhost:1", "[::1]:1", "CI.example.com", "proxy.example.com:8", "example.com", "127.0.0.1.test"]
        assert [ask(url + "/api/summary", token=None, Host=host)[0] for host in hosts] == [200] * 4 + [403] * 2
        assert ask(url + "/", Host="example.com")[0] == 403
        assert [ask(f"{url}/api/{path}", b"{}")[0] for path in ("records", "gate", "overview")] == [403, 403, 405]
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url) as page:
            policy = page.headers["Content-Security-Policy"]
        assert policy.startswith("default-src 'none'; script-src 'sha256-") and "unsafe" not in policy


def test_a_token_guards_all_but_the_probes(tmp_path):
    with central(tmp_path) as (team, url):
        body = json.dumps(job(this_hour())).encode()
        for token in (None, TOKEN[:-1], TOKEN + "x"):
            assert ask(url + "/api/overview", token=token)[0] == ask(url + "/api/records", body, token)[0] == 401
        assert get(url + "/healthz") == (200, "ok\n")
        assert stored(team) == []
        assert ask(url + "/api/records", body) == (200, {"read": 1, "written": 1})


@pytest.mark.parametrize("serve, complaint", [
    ({"token": "hunter2"}, "16 or more"), ({"token": "${FLAKECAST_UNSET}"}, "FLAKECAST_UNSET"),
    ({"url": "ci.example.com"}, "http or https"), ({"max_body_mb": 0}, "from 1 to")])
def test_mistakes_under_serve_are_named(tmp_path, serve, complaint):
    said = Team(tmp_path, serve=serve).run("check", status=2).stderr
    assert complaint in said and "flakecast.yaml:1:" in said and "hunter2" not in said


def test_a_pushed_report_is_stored_as_the_job_that_the_query_names(tmp_path, store):
    with central(tmp_path) as (team, url):
        named = url + "/api/records?repo=example/shop&run_id=7&job=unit&pr=3"
        assert ask(named, junit(["a"], ["a"]).encode())[0] == 200
        assert ask(named, gzip.compress(junit([], ["b"]).encode()), Content_Encoding="gzip")[0] == 200
        [record] = stored(team)
    assert (record["run_id"], record["job"], record["pr"], record["outcome"]) == ("7", "unit", 3, "fail")
    assert [test["name"] for test in record["tests"]] == ["a", "b"]


def test_the_query_takes_labels_times_and_empty_values(tmp_path):
    with central(tmp_path) as (team, url):
        query = "?run_id=7&pr=&labels.platform=mac&started_at=2026-03-02T10:00:00Z"
        assert ask(f"{url}/api/records{query}", junit().encode())[0] == 200
        [record] = stored(team)
        assert ask(f"{url}/api/gate?nonsense=1", junit().encode())[0] == 400
        assert "where 40 usually" in ask(f"{url}/api/gate?run_id=8", junit([], TESTS[:5]).encode())[1]["headline"]
    assert (record["labels"], record["started_at"]) == ({"platform": "mac"}, "2026-03-02T10:00:00Z")


def test_pushes_that_wait_for_the_store_leave_room_for_the_probes(tmp_path):
    with central(tmp_path) as (team, url), ThreadPoolExecutor(70) as pool:
        with closing(sqlite3.connect(team.store, isolation_level=None)) as holder:
            holder.execute("BEGIN IMMEDIATE")
            pushes = [pool.submit(ask, f"{url}/api/records?run_id={n}", junit().encode()) for n in range(70)]
            wait_for(lambda: sum(push.done() for push in pushes) == 22)
            assert get(url + "/healthz")[0] == 200
        assert sorted(push.result()[0] for push in pushes) == [200] * 48 + [503] * 22


def test_ingest_comes_back_when_a_busy_server_says_to(tmp_path):
    with HttpReceiver() as server:
        server.script = [Response(503, headers={"Retry-After": "1"}), Response(200, body='{"read":1,"written":1}')]
        run("ingest", write_records(tmp_path / "h.jsonl", [job(0)]), "--server", server.url, env=AS_CLIENT)
    assert len(server.requests) == 2


def test_a_source_s_problems_show_on_either_store(tmp_path, store):
    team = Team(tmp_path, schedule="every 1d")
    team.history.write_text(team.history.read_text() + "{broken\n")
    with serving(team) as url:
        wait_for(lambda: 'scans_total{result="partial"} 1' in get(url + "/metrics")[1])
        wait_for(lambda: "h.jsonl" in json.dumps(ask(url + "/api/summary")[1]["problems"]))


def test_a_report_overwrites_only_an_earlier_one(tmp_path):
    file = write_records(tmp_path / "h.jsonl", [job(0)])
    for _ in range(2):
        run("report", file, "--html", tmp_path / "report.html")
    assert "left alone" in run("report", file, "--html", file, status=2).stderr
    assert len(export(file)) == 1


def test_a_bad_push_is_refused_whole_with_its_reason(tmp_path):
    good = json.dumps(job(this_hour())).encode() + b"\n"
    with central(tmp_path, max_body_mb=1) as (team, url):
        url += "/api/records"
        status, reason = ask(url, good + b"{broken\n")
        assert status == 400 and reason.startswith("the body:2: ")
        for name in (b"", bytes(team.history), b"github:example/shop"):
            assert ask(url, name) == (400, "the body is neither records nor a test report\n")
        assert [ask(url + query, good)[0] for query in ("?path=h.jsonl", "?attempt=x", "?finished_at=x")] == [400] * 3
        assert ask(url, good, Content_Type="multipart/form-data; boundary=x")[0] == 415
        large = good * 20_000
        assert ask(url, large)[0] == ask(url, iter([large]))[0] == 413
        assert ask(url, gzip.compress(large), Content_Encoding="gzip")[0] == 413
        assert stored(team) == []


def test_ingest_stores_the_same_through_a_server(tmp_path, history):
    file = history.calm(150).flake(TESTS[0], "timed out").file
    assert file.stat().st_size > 1_500_000
    run("ingest", file, "--db", tmp_path / "local.db")
    with central(tmp_path, max_body_mb=1) as (team, url):
        counts = json.loads(run("ingest", file, "--server", url, "--format", "json", env=AS_CLIENT).stdout)
        assert counts == {"read": len(history.records), "written": len(history.records)}
        assert stored(team) == export("--db", tmp_path / "local.db")
        said = run("ingest", file, "--server", url, env={**AS_CLIENT, "FLAKECAST_TOKEN": "wrong"}, status=2).stderr
        assert "401: the token is missing or wrong" in said


def test_later_reports_of_a_job_keep_its_time(tmp_path):
    (tmp_path / "b.xml").write_text(junit([], ["b"]))
    with central(tmp_path) as (team, url):
        named = "repo=r&run_id=7&job=unit&finished_at=2026-03-02T10:00:00Z"
        ask(f"{url}/api/records?{named}", junit(["a"], ["a"]).encode())
        run("ingest", tmp_path / "b.xml", "--server", url, "--repo", "r", "--run-id", 7, "--job", "unit", env=AS_CLIENT)
        [record] = stored(team)
    assert (record["finished_at"], record["outcome"], len(record["tests"])) == ("2026-03-02T10:00:00Z", "fail", 2)


def test_gate_says_the_same_through_a_server_and_fails_closed(tmp_path, history):
    team = Team(tmp_path, rules=(), window="36500d", schedule="every 1d", serve={"token": TOKEN})
    team.run("ingest", history.calm().flake(TESTS[0], "timed out", times=10).file)
    report = tmp_path / "report.xml"

    def gate(*where, status):
        return json.loads(run("gate", report, "--repo", "acme/app", "--job", "test (linux)", "--run-id", "new",
                              "--format", "json", *where, env=AS_CLIENT, status=status).stdout)

    with serving(team) as url:
        wait_for(lambda: 'scans_total{result="done"} 1' in get(url + "/metrics")[1])
        for failing, status in ((TESTS[1], 1), (TESTS[0], 0)):
            report.write_text(junit([failing]))
            assert gate("--server", url, status=status) == gate("--config", team.file, status=status)
    assert "cannot be reached" in gate("--server", url, status=1)["objections"][0]
    with HttpReceiver() as stranger:
        stranger.script = [Response(200)]
        assert "not flakecast's" in gate("--server", stranger.url, status=1)["objections"][0]
    assert "FLAKECAST_TOKEN" in run("gate", report, "--server", url, env={"FLAKECAST_TOKEN": ""}, status=2).stderr


def test_a_long_grid_keeps_the_onset_and_every_retry(tmp_path, history):
    team = Team(tmp_path, rules=(), window="36500d")
    team.run("ingest", history.calm(100).flake(TESTS[0], "timed out", times=8, calm=12).file)
    with serving(team) as url:
        test = ask(f"{url}/api/test?name={TESTS[0]}")[1]
    columns = test["columns"]
    assert len(columns) + sum(column.get("left_out_before", {}).get("commits", 0) for column in columns) == 204
    assert columns[0]["left_out_before"] == {"commits": 97, "failed": 0} and columns[3]["onset"]
    on_linux = ["".join(result["tries"] for result in column["results"] if result["row"] == 0) for column in columns]
    assert on_linux.count("FP") == 8
    assert [(entry["line"], entry["count"]) for entry in test["signatures"]] == [("timed out", 8)]


@pytest.mark.parametrize("before, after, direction", [(1, 12, "worse"), (12, 1, "better"), (6, 7, "steady")])
def test_the_trend_moves_only_beyond_chance(tmp_path, before, after, direction):
    team = Team(tmp_path, rules=())
    lost = {"message": "The self-hosted runner: a lost communication with the server."}
    for start, reds in ((this_hour() - 330, before), (this_hour() - 160, after)):
        team.add(*(job(start + hour, **lost) if hour % 12 == 0 and hour < 12 * reds
                   else job(start + hour, outcome="pass") for hour in range(150)))
    team.run("scan")
    with serving(team) as url:
        trend = ask(url + "/api/overview")[1]["trend"]
    assert [trend[when]["noise"]["reds"] for when in ("before", "recent")] == [before, after]
    assert trend["direction"] == direction


def test_a_report_says_what_it_left_out_or_could_not_write(tmp_path):
    file = write_records(tmp_path / "h.jsonl", [job(0, f"job {number}", run_id="1") for number in range(203)])
    assert "3 pages were left out" in run("report", file, "--html", tmp_path / "report.html").stderr
    assert "cannot be written" in run("report", file, "--html", tmp_path / "no" / "report.html", status=2).stderr
