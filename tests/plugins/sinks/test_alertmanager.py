import time
from datetime import datetime

import pytest
from alertmanager_server import Alertmanager
from deliveries import deliver, digest, finding, hostile_finding, incident, refusal


@pytest.fixture
def server(tmp_path):
    with Alertmanager(tmp_path) as alertmanager:
        yield alertmanager


def send(server, envelope, **more):
    answer = deliver("alertmanager", {"url": server.url, "expire_after": 3600, **more}, envelope)
    assert answer.status == "done", answer.reason
    return server.firing()


def seconds_left(alert):
    return datetime.fromisoformat(alert["endsAt"]).timestamp() - time.time()


def test_an_incident_is_one_alert_until_it_is_resolved(server):
    [alert] = send(server, incident(), labels={"team": "ci"})
    assert alert["labels"] == {"alertname": "flakecast_flaky_test", "incident": "f1a2", "team": "ci"}
    assert alert["startsAt"].startswith("2026-03-02T10:00:00") and seconds_left(alert) > 3000
    [alert] = send(server, incident("updated", finding(severity="critical"), change="worse"), labels={"team": "ci"})
    assert alert["annotations"]["severity"] == "critical"
    assert send(server, incident("resolved"), labels={"team": "ci"}) == []
    assert len(send(server, incident(change="reopened"), labels={"team": "ci"})) == 1


def test_a_heartbeat_renews_the_alerts(server):
    send(server, incident(), expire_after=60)
    [alert] = send(server, {"topic": "heartbeat", "alert_id": "h", "findings": [finding()]})
    assert seconds_left(alert) > 3000


def test_a_digest_becomes_its_open_alerts(server):
    findings = [finding(id=f"f{n}", status="open" if n % 3 else "resolved") for n in range(300)]
    assert len(send(server, digest(findings))) == 200


def test_a_sample_ends_by_itself_even_from_the_future(server):
    [alert] = send(server, incident(about=finding(first_seen="2099-01-01T00:00:00Z"), change="test"))
    assert 0 < seconds_left(alert) <= 300


def test_a_hostile_name_stays_text(server):
    [alert] = send(server, incident(about=hostile_finding()))
    assert alert["annotations"]["summary"].startswith("<!channel>") and "\n" not in alert["annotations"]["summary"]
    assert set(alert["labels"]) == {"alertname", "incident"} and not alert.get("generatorURL")


def test_bad_labels_are_refused(server):
    options = {"url": server.url, "expire_after": 3600}
    assert "no valid name" in refusal("alertmanager", {**options, "labels": {"a-b": "c"}})
    assert "set by flakecast" in refusal("alertmanager", {**options, "labels": {"incident": "c"}})
