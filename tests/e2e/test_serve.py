"""serve: its schedule, its deliveries, and workers that share a PostgreSQL store."""

import pytest
from fleet import Fleet, weather_mishaps
from harness import BUILD
from http_receiver import HANG, HttpReceiver, Response
from service import get, serving
from stores import advisory_lock, sql
from team import LOG, Team, gist, job, this_hour, wait_for


def test_serve_scans_on_schedule_and_reports(tmp_path, store):
    team = Team(tmp_path, schedule="every 1s")
    team.add(job(this_hour(), outcome="pass", name="docs"))
    with serving(team) as url:
        wait_for(lambda: "flakecast_records 1\n" in get(url + "/metrics")[1])
        team.add(job(this_hour()))
        wait_for(lambda: 'flakecast_open_incidents{kind="red",severity="warning"} 1\n' in get(url + "/metrics")[1])
        wait_for(lambda: 'flakecast_alerts_sent_total{sink="log"} 1\n' in get(url + "/metrics")[1])
        assert get(url + "/healthz") == (200, "ok\n")
        assert "cannot listen on" in team.run("serve", "--listen", url.removeprefix("http://"), status=2).stderr
        (tmp_path / "rules.yaml").write_text("alerts: 5")
        wait_for(lambda: get(url + "/healthz")[0] == 503)
    assert [gist(envelope) for envelope in team.heard()] == [("opened", "build is red")]


def test_serve_retries_between_scans_and_stops_though_a_sink_hangs(tmp_path, store):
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


def test_a_sink_that_hangs_delays_no_scan(tmp_path, store):
    with HttpReceiver() as receiver:
        team = Team(tmp_path, schedule="every 1s", alerts={"timeout": "10m"},
                    sinks={"hook": {"type": "webhook", "url": receiver.url}, "log": LOG})
        team.add(job(this_hour(), "a"))
        receiver.script = [HANG]
        with serving(team) as url:
            wait_for(lambda: receiver.requests)
            team.add(job(this_hour(), "b"))
            wait_for(lambda: len(team.heard()) == 2)
            wait_for(lambda: 'flakecast_alerts_waiting{sink="hook"} 2\n' in get(url + "/metrics")[1])
            team.run("scan")
            assert len(receiver.requests) == 1, "a scan leaves the sink to whoever is delivering to it"


def test_serve_keeps_an_incident_firing_with_heartbeats(tmp_path, store):
    with HttpReceiver() as receiver:
        team = Team(tmp_path, schedule="every 1s", sinks={"pager": {"type": "alertmanager", "url": receiver.url}})
        team.add(job(this_hour()))
        with serving(team):
            wait_for(lambda: len(receiver.requests) >= 3)
    assert sql(store, "SELECT count(*) FROM alerts") == [(1,)]
    assert {request.json()[0]["labels"]["incident"] for request in receiver.requests} == {team.incidents()[0]["id"]}


def test_serve_survives_a_lost_connection(tmp_path, postgres):
    team = Team(tmp_path, store=postgres.new_database(), schedule="every 1s")
    with serving(team) as url:
        wait_for(lambda: "flakecast_records 0\n" in get(url + "/metrics")[1])
        postgres.crash()
        try:
            wait_for(lambda: get(url + "/healthz")[0] == 503)
        finally:
            postgres.start()
        team.add(job(this_hour()))
        wait_for(team.heard)
        wait_for(lambda: get(url + "/healthz")[0] == 200)  # the alert can go out before the scan is reported as done


def test_a_worker_stops_though_it_waits_for_a_lock(tmp_path, postgres):
    url = postgres.new_database()
    team = Team(tmp_path, store=url, lock_timeout="10m")
    team.scan(1)
    with advisory_lock(url, "writers"), serving(team):
        wait_for(lambda: sql(url, "SELECT 1 FROM pg_locks WHERE NOT granted"))


def test_a_repository_that_fails_for_a_worker_holds_up_no_other(tmp_path, postgres):
    with Fleet(tmp_path, postgres, repos=2) as fleet:
        [source] = fleet.team.config["sources"]
        fleet.team.configure(sources=[{**source, "repos": ["acme/typo"]}], alerts={"source_failures": 2})
        fleet.add_runs("test", -2, "pass")
        fleet.github.load(fleet.records)
        fleet.start_worker()
        wait_for(lambda: fleet.hook.requests)
        assert gist(fleet.hook.requests[0].json()) == ("opened", "The source github_api keeps failing for acme/typo")
        assert sql(fleet.store, "SELECT DISTINCT repo FROM state WHERE scope LIKE 'source/%' ORDER BY repo") == [
            (repo,) for repo in fleet.repos]


def test_a_share_from_another_config_does_not_keep_a_round_open(tmp_path, postgres):
    url = postgres.new_database()
    team = Team(tmp_path, store=url, schedule="every 1d")
    team.scan(1)
    sql(url, "INSERT INTO rounds VALUES (1, 0); INSERT INTO shares VALUES ('source/retired/0', '', '')")
    with serving(team) as address:
        wait_for(lambda: 'result="done"} 1\n' in get(address + "/metrics")[1])
        assert 'result="partial"} 1\n' in get(address + "/metrics")[1]


def test_three_workers_lose_nothing_to_kills_and_restarts(tmp_path, postgres):
    with Fleet(tmp_path, postgres, repos=8) as fleet:
        assert weather_mishaps(fleet)["alerts repeated"] == 2


@pytest.mark.parametrize("fault, last_words", [("wait", "stopped"), ("hang", "for the work in progress")])
def test_serve_stops_while_a_detector_runs(tmp_path, fault, last_words):
    team = Team(tmp_path, rules=(), plugin_dirs=[str(BUILD / "test_plugins/probes")],
                detectors={"faulty": {"fault": fault}})
    team.add(job(this_hour()))
    with serving(team, last_words=last_words):
        wait_for(lambda: team.store.exists() and team.run("export").stdout)
    assert team.incidents() == []
