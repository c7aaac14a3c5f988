"""Alerts reach their sinks in order, whatever fails on the way, and secrets reach nothing else."""

import json
import random
import time

import pytest
from alertmanager_server import Alertmanager
from harness import export
from http_receiver import HANG, HttpReceiver, Response
from slack_server import SlackServer
from stores import contents
from team import FEEDS, LOG, START, Team, at, gist, job, wait_for

pytestmark = pytest.mark.usefixtures("store")


@pytest.fixture
def receiver():
    with HttpReceiver() as server:
        yield server


def hooked(folder, receiver, **config):
    team = Team(folder, sinks={"hook": {"type": "webhook", "url": receiver.url + "/ci"}, "log": LOG}, **config)
    team.scan(0)
    return team


def test_a_sink_that_was_down_gets_its_alerts_in_order(tmp_path, receiver):
    team = hooked(tmp_path, receiver)
    team.add(job(1, "a"), job(2, "b"))
    receiver.script = [Response(503)] * 3
    for hour in (1, 2, 10):
        problems = team.scan(hour, status=3)["summary"]["problems"]
    assert problems[-1]["reason"] == "sink hook: 4 alerts are waiting"
    team.scan(11)
    sent = [request.json() for request in receiver.requests]
    assert sent[:3] == [sent[3]] * 3
    assert [gist(envelope) for envelope in sent[3:]] == [gist(envelope) for envelope in team.heard()]


def test_a_sink_that_hangs_delays_no_other(tmp_path, receiver):
    team = hooked(tmp_path, receiver, alerts={"timeout": "5m"})
    team.add(job(1, "a"), job(1, "b"))
    receiver.script = [HANG]
    process = team.scanning(1)
    wait_for(lambda: receiver.requests and len(team.heard()) == 2)
    assert process.poll() is None
    receiver.closing.set()
    assert process.wait() == 3
    team.scan(1)
    assert len(receiver.requests) == 3


def test_a_sink_that_ignores_its_deadline_is_left_behind(tmp_path):
    team = Team(tmp_path, plugin_dirs=FEEDS, sinks={"a": {"type": "stuck"}, "log": LOG}, alerts={"timeout": "1s"})
    team.add(job(1))
    assert team.scan(1, status=3)["summary"]["problems"][0]["reason"] == "sink a: it gave no answer in 1 s"
    assert len(team.heard()) == 1


def test_a_refused_alert_is_reported_and_blocks_nothing(tmp_path, receiver):
    team = hooked(tmp_path, receiver)
    team.add(job(1, "a"), job(1, "b"))
    receiver.script = [Response(400)]
    [problem] = team.scan(1, status=3)["summary"]["problems"]
    assert "for good" in problem["reason"]
    team.scan(1)
    assert len(receiver.requests) == 2


@pytest.mark.parametrize("seconds, status, requests", [(1, 0, 2), (600, 3, 1)])
def test_a_wait_that_a_sink_asks_for_is_kept(tmp_path, receiver, seconds, status, requests):
    team = hooked(tmp_path, receiver)
    team.add(job(1))
    receiver.script = [Response(429, headers={"Retry-After": seconds})]
    for _ in range(2):
        team.scan(1, status=status)
        assert len(receiver.requests) == requests


def test_a_slack_thread_outlives_the_process(tmp_path):
    with SlackServer() as slack:
        team = Team(tmp_path, sinks={"slack": {"type": "slack", **slack.bot_options}})
        team.add(job(1))
        for hour in (0, 1, 10):
            team.scan(hour)
        first, reply = slack.messages
        assert reply["thread_ts"] == first["ts"]


def test_an_incident_fires_and_ends_in_alertmanager(tmp_path):
    def scan_until(firing, hours_ago):
        team.scan(now - hours_ago)
        wait_for(lambda: len(manager.firing()) == firing)

    now = (time.time() - START.timestamp()) // 3600
    with Alertmanager(tmp_path) as manager:
        team = Team(tmp_path, sinks={"pager": {"type": "alertmanager", "url": manager.url}})
        team.add(job(now - 10))
        scan_until(1, hours_ago=10)
        assert manager.firing()[0]["labels"]["incident"] == team.incidents()[0]["id"]
        scan_until(0, hours_ago=0)


def test_a_hundred_kills_lose_no_record_and_no_alert(tmp_path, receiver):
    """Each round adds a source with a cursor and three incidents; its scan is killed, and then run again."""
    def start_round(number):
        sources = [{"type": "counter", "runs": 30, "from": at(number), "first": 30 * number}]
        team.configure(sources=sources)
        return team.scanning(number + 0.5)

    team = hooked(tmp_path, receiver, plugin_dirs=FEEDS, alerts={"storm": 1000})
    chance = random.Random(1)
    rounds = kills = 0
    longest = 0.0
    while kills < 100:
        rounds += 1
        if rounds > 2:
            process = start_round(rounds)
            pause = chance.uniform(0, longest)
            time.sleep(pause)
            process.kill()
            if process.wait() == -9:
                kills += 1
            else:
                longest = pause  # the first rounds ran on a busier machine
        began = time.monotonic()
        assert start_round(rounds).wait() == 0
        longest = time.monotonic() - began if rounds <= 2 else longest
    team.scan(rounds + 10)

    assert len(export("--config", team.file)) == 1 + 30 * rounds
    expected = sorted((event, f"job {n} is red") for n in range(3, 3 * rounds + 3) for event in ("opened", "resolved"))
    for heard in (team.heard(), [request.json() for request in receiver.requests if is_whole(request)]):
        distinct = [envelope for envelope, before in zip(heard, [None, *heard]) if envelope != before]
        assert sorted(map(gist, distinct)) == expected
        assert len(heard) - len(distinct) <= kills


def is_whole(request):
    return len(request.body) == int(request.headers.get("Content-Length", -1))


def test_secrets_reach_no_log_output_or_store(tmp_path, receiver):
    token, path, password = "plain-words-only", "/hooks/unguessable-path", "correct horse"
    (tmp_path / "password").write_text(password + "\n")
    team = Team(tmp_path, plugin_dirs=FEEDS, alerts={"source_failures": 1},
                sources=[{"type": "counter", "token": "${TOKEN}"}],
                sinks={"log": LOG, "hook": {"type": "webhook", "url": "${HOOK}", "secret": "${file:password}"}})
    receiver.respond = lambda request: Response(500, f"no {path} for {password}")
    how = {"env": {"TOKEN": token, "HOOK": receiver.url + path}, "status": 3}
    runs = [team.run("scan", "--now", at(1), "--verbose", "--format", form, **how) for form in ("text", "json")]
    runs.append(team.run("alerts", "test", **how))
    assert receiver.requests[0].path == path
    assert "using ***" in runs[0].stderr and "rejected ***" in json.dumps(team.heard())
    everything = "".join(done.stdout + done.stderr for done in runs) + json.dumps(team.heard())
    everything += contents(team.store).decode("latin-1")
    assert [secret for secret in (token, path, password) if secret in everything] == []


def test_tokens_in_failure_messages_are_masked_before_they_are_stored(tmp_path):
    token = "ghp_" + "a1B2" * 9
    team = Team(tmp_path)
    team.add(job(1, message=f"clone with {token} failed",
                 tests=[{"name": "a", "outcome": "fail", "message": f"401 for {token}"}]))
    team.scan(1)
    record = export("--config", team.file)[-1]
    assert (record["message"], record["tests"][0]["message"]) == ("clone with *** failed", "401 for ***")
    assert token.encode() not in contents(team.store)
