"""Who hears what, and when, as a history grows."""

import pytest
from github_server import GitHub
from harness import verdicts
from histories import stamp
from team import LOG, Team, at, gist, job, red_rule

pytestmark = pytest.mark.usefixtures("store")

OPENED, RESOLVED = [("opened", "build is red")], [("resolved", "build is red")]
LOST = "The hosted runner lost communication with the server."


def started(folder, **config):
    team = Team(folder, **config)
    assert team.news(0) == []
    return team


def with_open_incident(folder, **config):
    team = started(folder, **config)
    team.add(job(1))
    assert team.news(1) == OPENED
    return team, team.heard()[0]["finding"]["id"]


def logs(*names):
    return {name: {"type": "file", "path": f"{name}.jsonl"} for name in names}


def test_an_incident_is_announced_once_ends_once_and_reopens_under_its_id(tmp_path):
    team, incident = with_open_incident(tmp_path)
    team.add(job(2), job(0.5))
    assert team.news(2) == team.news(2) == []
    assert [finding["id"] for finding in team.scan(2)["findings"]] == [incident]
    assert {line["finding"] for line in verdicts("--config", team.file, "--now", at(2))} == {incident}
    assert team.news(8) == RESOLVED
    assert team.news(9) == team.incidents() == []
    team.add(job(20))
    assert team.news(20) == [("reopened", "build is red")]
    assert team.news(21) == []
    assert team.news(30) == RESOLVED
    assert {envelope["finding"]["id"] for envelope in team.heard()} == {incident}
    assert len({envelope["alert_id"] for envelope in team.heard()}) == 4


def test_an_outage_found_by_the_detectors_opens_and_resolves(tmp_path):
    team = started(tmp_path, rules=None)
    for step in range(1, 200):
        for pool in ("big", "small"):
            down = pool == "big" and 100 <= step < 116
            team.records.append(job(step / 4, f"test {pool}", "fail" if down else "pass", pool=pool, commit=f"c{step}",
                                    runner=f"{pool}-{step % 5}", pr=step, **({"message": LOST} if down else {})))
    team.add()
    news = [item for hour in range(20, 50, 2) for item in team.news(hour)]
    assert [event for event, _ in news] == ["opened", "worse", "resolved"]
    assert {envelope["finding"]["kind"] for envelope in team.heard()} == {"runner_outage"}


def test_the_id_outlasts_the_evidence_and_an_alert_carries_the_latest(tmp_path):
    team, incident = with_open_incident(tmp_path, window="30h")
    team.add(*(job(hour) for hour in range(2, 105)))
    assert [item for hour in range(10, 100, 20) for item in team.news(hour)] == []
    assert team.news(110) == RESOLVED
    finding = team.heard()[-1]["finding"]
    assert (finding["id"], finding["evidence_total"], len(finding["evidence"])) == (incident, 25, 20)
    assert team.incidents("--all")[0]["resolved_at"] == at(110)


def test_a_finding_that_vanishes_for_a_moment_does_not_flap(tmp_path):
    team, _ = with_open_incident(tmp_path)
    team.set_rules(red_rule(at_least={"count": 9}))
    assert team.news(2.1) == []
    team.set_rules(red_rule())
    assert team.news(2.5) == []
    team.set_rules(red_rule(at_least={"count": 9}))
    assert (team.news(2.9), team.news(3.5), team.news(4)) == ([], [], RESOLVED)
    assert team.heard()[-1]["finding"]["details"][0] == "The evidence no longer supports it."


def test_what_came_and_went_between_scans_is_announced_once_as_resolved(tmp_path):
    team = started(tmp_path)
    team.add(job(1))
    assert (team.news(10), team.news(11)) == (RESOLVED, [])


def test_only_a_real_change_is_an_update(tmp_path):
    team, incident = with_open_incident(tmp_path, alerts={"remind": {"critical": "3h"}})
    team.add(job(2, component="cart"), *(job(hour) for hour in range(3, 20)))
    assert team.news(2) == [("wider", "build is red")]
    team.set_rules(red_rule(severity="critical"))
    assert (team.news(3), team.news(5)) == ([("worse", "build is red")], [])
    assert team.news(6) == [("reminder", "build is red")]
    assert team.incidents("ack", incident[:6])[0]["acknowledged"]
    assert (team.news(12), team.news(30)) == ([], RESOLVED)


def test_a_muted_incident_is_silent_until_it_is_unmuted(tmp_path):
    team, incident = with_open_incident(tmp_path)
    assert team.incidents("mute", incident, "--for", "1d", "--now", at(1))[0]["muted_until"] == at(25)
    team.set_rules(red_rule(severity="critical"))
    assert team.news(2) == team.news(10) == []
    team.incidents("unmute", incident)
    assert team.news(11) == RESOLVED


def test_an_incident_resolved_by_hand_stays_so_until_it_fails_again(tmp_path):
    team, incident = with_open_incident(tmp_path)
    assert "build is red" in team.run("incidents").stdout
    team.incidents("resolve", incident, "--now", at(1))
    assert (team.news(1.2), team.news(1.4)) == (RESOLVED, [])
    team.add(job(2))
    assert team.news(2) == [("reopened", "build is red")]
    assert 'no incident "zz"' in team.run("incidents", "ack", "zz", status=2).stderr
    assert "--for must be" in team.run("incidents", "mute", incident, "--for", "soon", status=2).stderr


def test_a_scan_of_the_past_leaves_incidents_alone(tmp_path):
    team, _ = with_open_incident(tmp_path)
    before = team.incidents()
    assert "incidents were left as they are" in team.scan(0.5)["summary"]["notes"][0]["reason"]
    assert team.incidents() == before


def test_what_a_graver_incident_explains_does_not_alert(tmp_path):
    team = started(tmp_path, rules=[red_rule(), red_rule(id="grave", severity="critical", title="Grave")])
    team.add(job(1))
    assert team.news(1) == [("opened", "Grave")]
    grave, lesser = team.incidents()
    assert lesser["explained_by"] == grave["id"]
    assert team.news(10) == [("resolved", "Grave")]


def test_a_failed_source_resolves_nothing_and_becomes_an_incident(tmp_path):
    team, _ = with_open_incident(tmp_path)
    team.history.unlink()
    assert team.news(10, status=3) == team.news(11, status=3) == []
    [(event, title)] = team.news(12, status=3)
    assert event == "opened" and title.endswith("keeps failing")
    team.add()
    assert (team.news(13), team.news(15)) == (RESOLVED, [("resolved", title)])


def test_one_bad_line_does_not_keep_incidents_open(tmp_path):
    team, _ = with_open_incident(tmp_path)
    team.history.write_text(team.history.read_text() + "{broken\n")
    assert team.news(10, status=3) == RESOLVED


def test_a_silent_source_is_an_incident(tmp_path):
    team = started(tmp_path, alerts={"source_silence": "1d"})
    assert team.news(23) == []
    [(event, title)] = team.news(25)
    assert event == "opened" and title.endswith("has gone silent")
    team.add(job(26, outcome="pass"))
    assert team.news(26) + team.news(28) == [("resolved", title)]


def test_a_silent_source_resolves_nothing(tmp_path):
    team, _ = with_open_incident(tmp_path, alerts={"source_silence": "1h"})
    assert [event for event, _ in team.news(3) + team.news(30)] == ["opened"]
    team.add(job(31, outcome="pass"))
    assert RESOLVED[0] in team.news(31)


def test_a_scan_of_less_than_the_window_resolves_nothing(tmp_path):
    team, _ = with_open_incident(tmp_path)
    for hour in (10, 20):
        team.scan(hour, "--since", "1h")
    assert [gist(envelope) for envelope in team.heard()] == OPENED
    assert team.news(21) == RESOLVED


def test_a_repository_that_fails_holds_up_no_other(tmp_path, history):
    github = GitHub()
    team = Team(tmp_path, rules=None, sources=[
        {"type": "github_api", "repos": ["acme/app", "acme/typo"], "api_url": github.url, "token": "test-token"}])
    for outcomes in (["pass"] * 20, ["fail"] * 5, ["pass"] * 10, ["pass"] * 10):
        for outcome in outcomes:
            history.push().job(outcome=outcome)
        github.load(history.records)
        team.run("scan", "--now", stamp(history.minute + 20), status=3)
    github.close()
    assert sorted(gist(envelope) for envelope in team.heard()) == [
        ("opened", "Breakage on main: test"), ("opened", "The source github_api keeps failing for acme/typo"),
        ("resolved", "Breakage on main: test")]


def test_a_backlog_is_one_digest_of_what_is_open_also_for_a_later_sink(tmp_path):
    team = Team(tmp_path)
    team.add(job(1, "old"), job(10, "a"), job(10, "b"))
    assert (team.news(10), team.news(11)) == ([("backlog", ["a is red", "b is red"])], [])
    team.configure(sinks=logs("log", "late"))
    assert team.news(11) == []
    assert [gist(envelope) for envelope in team.heard("late")] == [("backlog", ["a is red", "b is red"])]
    assert sorted(team.news(20)) == [("resolved", "a is red"), ("resolved", "b is red")]


def test_a_storm_is_one_digest(tmp_path):
    team = started(tmp_path, alerts={"storm": 2})
    team.add(job(1, "a"), job(1, "b"), job(1, "c"))
    assert team.news(1) == [("storm", ["a is red", "b is red", "c is red"])]


@pytest.mark.parametrize("pace, due", [("daily", 33), ("weekly", 7 * 24 + 9)])
def test_a_periodic_digest_takes_the_place_of_alerts(tmp_path, pace, due):
    team = Team(tmp_path, routes=[{"to": "log", "digest": pace}], alerts={"source_silence": "0s"})
    team.add(job(11, "over"), job(due - 1))
    assert team.news(10) == team.news(11) == team.news(due - 0.5) == []
    assert (team.news(due), team.news(due + 1)) == ([(pace, ["build is red", "over is red"])], [])


def test_info_is_sent_only_where_a_route_names_it(tmp_path):
    team = started(tmp_path, rules=[red_rule(severity="info")], sinks=logs("log", "all"),
                   routes=[{"to": "log", "continue": True}, {"match": {"severity": "info"}, "to": "all"}])
    team.add(job(1))
    assert team.news(1) == []
    assert [gist(envelope) for envelope in team.heard("all")] == OPENED


def test_a_flaky_test_goes_to_its_code_owner(tmp_path):
    (tmp_path / "CODEOWNERS").write_text("* @example/all\n/tests/cart/ @example/cart\n")
    team = Team(tmp_path, rules=None, sinks={"log": LOG, **logs("cart")}, codeowners="CODEOWNERS",
                routes=[{"match": {"owner": "@example/cart"}, "to": "cart"}, {"to": "log"}])
    name = "tests/cart/test_total.py::test_sum"
    for run in range(1, 100):
        tries = ["fail", "pass"] if run % 7 == 0 else ["pass"]
        team.records += [job(run, "test", outcome, attempt=attempt, commit=f"c{run}", finished_at=at(run + attempt / 9),
                             tests=[{"name": name, "outcome": outcome}]) for attempt, outcome in enumerate(tries, 1)]
    team.add()
    assert team.news(100) == []
    [[finding]] = [digest["findings"] for digest in team.heard("cart")]
    assert (finding["subject"]["test"], finding["owners"]) == (name, ["@example/cart"])
