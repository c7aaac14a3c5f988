"""Makes envelopes, and hands them to the real sinks through the real host."""

import json
import os
import subprocess
from collections import namedtuple

from harness import BUILD

TIME = "2026-03-02T12:00:00Z"
HOSTILE = '<!channel> @here <script>alert("x")</script> {{id}} &\r\nBcc: stranger@example.com\r\n.\r\n'
SECRET_OPTIONS = ("token", "password", "secret", "webhook_url")

Answer = namedtuple("Answer", "status retry_after_s receipt reason")


def finding(**fields):
    evidence = [{"run_id": str(run), "attempt": 1, "job": "test (linux)", "url": f"https://example.com/{run}?a=1&b=2"}
                for run in range(100, 120)]
    return {"id": "f1a2", "kind": "flaky_test", "severity": "warning", "status": "open", "score": 0.97,
            "title": "test_total is flaky", "subject": {"repos": ["example/shop"], "test": "test_total"},
            "first_seen": "2026-03-02T10:00:00Z", "last_seen": "2026-03-02T11:30:00Z",
            "details": ["It failed 31 of 812 runs."], "advice": "Quarantine it.", "owners": ["@example/cart"],
            "cost": {"reds": 31, "reruns": 12, "runner_minutes": 90}, "evidence": evidence, "evidence_total": 31,
            **fields}


def hostile_finding():
    links = ["javascript:alert(1)", 'https://example.com/"><script>', "https://example.com/|x><!channel>"]
    return finding(title=HOSTILE, details=[HOSTILE], advice=HOSTILE, owners=[HOSTILE], subject={"repos": [HOSTILE]},
                   url=links[0], evidence=[{"run_id": HOSTILE, "job": HOSTILE, "url": link} for link in links])


def incident(event="opened", about=None, alert_id=None, **more):
    about = about or finding(status="resolved" if event == "resolved" else "open")
    return {"topic": "incident", "alert_id": alert_id or f"a-{event}", "event": event, "time": TIME, "finding": about,
            **more}


def digest(findings):
    return {"topic": "digest", "alert_id": "a-digest", "event": "digest", "reason": "daily", "time": TIME,
            "findings": findings}


def run_sink(sink, options, envelopes, receipt="", seconds=60, folder=BUILD / "lib/flakecast/plugins"):
    """Also checks, for every test, that no secret option shows in a reason, a receipt or the log."""
    done = subprocess.run([BUILD / "deliver", folder, sink, json.dumps(options), receipt, str(seconds)],
                          input="".join(json.dumps(envelope) + "\n" for envelope in envelopes), capture_output=True,
                          encoding="utf-8", env={**os.environ, "no_proxy": "*"}, timeout=seconds + 8)
    secrets = [options[name] for name in SECRET_OPTIONS if name in options] + [*options.get("headers", {}).values()]
    assert not [secret for secret in secrets if secret in done.stdout + done.stderr]
    return done


def deliver_all(sink, options, envelopes, **how):
    """One instance gets them all, each with the receipt of the one before."""
    done = run_sink(sink, options, envelopes, **how)
    assert done.returncode == 0, done.stderr
    lines = [line.split("\t") for line in done.stdout.split("\n") if line.startswith("answer\t")]
    return [Answer(status, int(wait), receipt, reason) for _, status, wait, receipt, reason in lines]


def deliver(sink, options, envelope, **how):
    return deliver_all(sink, options, [envelope], **how)[0]


def refusal(sink, options):
    """Why the sink cannot be created."""
    done = run_sink(sink, options, [])
    assert done.returncode == 2
    return done.stderr
