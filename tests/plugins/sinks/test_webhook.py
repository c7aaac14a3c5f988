import hmac
import time

import pytest
from deliveries import deliver, deliver_all, digest, finding, hostile_finding, incident, refusal
from http_receiver import DROP, HANG, HttpReceiver, Response


@pytest.fixture
def server():
    with HttpReceiver() as receiver:
        yield receiver


def test_envelopes_arrive_unchanged_over_one_connection(server):
    envelopes = [incident(about=hostile_finding()), incident("resolved"), digest([finding()])]
    assert [answer.status for answer in deliver_all("webhook", {"url": server.url}, envelopes)] == ["done"] * 3
    assert [request.json() for request in server.requests] == envelopes
    assert len({request.client_port for request in server.requests}) == 1


def test_the_body_is_signed_and_headers_are_added(server):
    deliver("webhook", {"url": server.url, "secret": "s3cret", "headers": {"X-Key": "k3y"}}, incident())
    [request] = server.requests
    expected = hmac.digest(b"s3cret", request.body, "sha256").hex()
    assert request.headers["X-Flakecast-Signature-256"] == f"sha256={expected}"
    assert (request.headers["X-Key"], request.headers["X-Flakecast-Delivery"]) == ("k3y", "a-opened")


@pytest.mark.parametrize("response, status, wait", [
    (Response(204, ""), "done", 0),
    (Response(429, headers={"Retry-After": 17}), "later", 17),
    (Response(503), "later", 0),
    (DROP, "later", 0),
    (Response(400), "never", 0),
    (Response(401), "later", 0),
    (Response(404, "Cannot POST /private-path"), "later", 0),
    (Response(302, headers={"Location": "/private-elsewhere"}), "later", 0),
])
def test_the_status_decides_and_the_address_stays_private(server, response, status, wait):
    server.script = [response]
    answer = deliver("webhook", {"url": server.url + "/private-path?key=private"}, incident())
    assert (answer.status, answer.retry_after_s, len(server.requests)) == (status, wait, 1)
    assert "private" not in answer.reason and "127.0.0.1" not in answer.reason


def test_a_hanging_server_is_left_at_the_deadline(server):
    server.script = [HANG]
    start = time.monotonic()
    assert deliver("webhook", {"url": server.url}, incident(), seconds=1).status == "later"
    assert time.monotonic() - start < 6


def test_a_damaged_envelope_is_never_retried(server):
    assert deliver("webhook", {"url": server.url}, {"topic": "incident", "alert_id": "a"}).status == "never"
    assert not server.requests


def test_bad_options_are_refused(server):
    assert "http or https" in refusal("webhook", {"url": server.url.replace("http", "ftp")})
    assert "X-Key holds a line break" in refusal("webhook", {"url": server.url, "headers": {"X-Key": "a\r\nB: c"}})
