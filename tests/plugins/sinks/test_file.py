import fcntl
import json

import pytest
from deliveries import deliver, deliver_all, digest, finding, hostile_finding, incident, refusal


@pytest.fixture
def path(tmp_path):
    return tmp_path / "alerts"


def options(path, format="json"):
    return {"path": str(path), "format": format}


def test_each_alert_is_one_line(path):
    envelopes = [incident(about=hostile_finding()), digest([finding()])]
    deliver_all("file", options(path), envelopes)
    assert [json.loads(line) for line in path.read_text().splitlines()] == envelopes


@pytest.mark.parametrize("before, kept", [
    ('{"a":1}\n{"alert_id":"' + "x" * 200_000, ['{"a":1}']),
    ('{"alert_', []),
    ('{"a":1}', ['{"a":1}']),
    ("a note", ["a note"]),
], ids=["long torn line", "torn first line", "whole line", "other text"])
def test_only_a_torn_alert_is_dropped(path, before, kept):
    path.write_text(before)
    deliver("file", options(path), incident())
    *earlier, last = path.read_text().splitlines()
    assert earlier == kept and json.loads(last) == incident()


def test_the_text_format(path):
    about = finding(evidence=finding()["evidence"][:1], evidence_total=1)
    deliver("file", options(path, "text"), incident(about=about))
    assert path.read_text() == """\
2026-03-02T12:00:00Z Warning: test_total is flaky

Where: example/shop
When: since 2026-03-02 10:00 UTC, last seen 2026-03-02 11:30
Confidence: 97%
Cost: 31 red jobs, 12 re-runs and 1.5 h of runner time
Owners: @example/cart

- It failed 31 of 812 runs.
* test (linux) in run 100: https://example.com/100?a=1&b=2

Next: Quarantine it.
To quieten it: flakecast incidents ack f1a2, or flakecast incidents mute f1a2 --for 7d
Incident f1a2

"""


def test_a_hostile_name_starts_no_line(path):
    deliver("file", options(path, "text"), incident(about=hostile_finding()))
    assert r"\r\nBcc:" in path.read_text() and "\nBcc:" not in path.read_text()


def test_a_missing_folder_or_a_lock_means_later(path):
    answer = deliver("file", options(path / "inside"), incident())
    assert answer.status == "later" and "No such file" in answer.reason
    with path.open("w") as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        answer = deliver("file", options(path), incident(), seconds=0)
    assert answer.status == "later" and "locked" in answer.reason


def test_an_unknown_format_is_refused(path):
    assert "json or text" in refusal("file", options(path, "xml"))
