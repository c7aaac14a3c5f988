"""Runs `serve`, and asks it how it is."""

import hmac
import json
import os
import re
import signal
import subprocess
import urllib.error
import urllib.request
from contextlib import contextmanager

from harness import PROGRAM


@contextmanager
def serving(team, *args, last_words="stopped", env=None):
    """With no team, `args` name the inputs."""
    config = ["--config", team.file] if team else []
    process = subprocess.Popen([PROGRAM, "serve", *config, *args, "--listen", "127.0.0.1:0"], text=True,
                               stderr=subprocess.PIPE, env={**os.environ, **(env or {})})
    try:
        yield re.search(r"https?://\S+", process.stderr.readline())[0]
        process.send_signal(signal.SIGTERM)
        assert process.communicate(timeout=60)[1].endswith(last_words + "\n")
        assert process.returncode == 0
    finally:
        process.kill()
        process.wait()


def deliver(url, secret, event, body, content_type="application/json"):
    """Sends a webhook's delivery as GitHub does. Returns the status and the answer."""
    body = body if isinstance(body, bytes) else json.dumps(body).encode()
    request = urllib.request.Request(url + "/api/github", body, {
        "X-GitHub-Event": event, "Content-Type": content_type,
        "X-Hub-Signature-256": "sha256=" + hmac.new(secret.encode(), body, "sha256").hexdigest()})
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=30) as response:
            return response.status, json.load(response)
    except urllib.error.HTTPError as error:
        return error.code, error.read().decode()


def call(url, token=None, body=None):
    """A POST if there is a body. Returns the status and the answer."""
    request = urllib.request.Request(url, body, {"Authorization": f"Bearer {token}"} if token else {})
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=60) as response:
            return response.status, response.read().decode()
    except urllib.error.HTTPError as error:
        return error.code, error.read().decode()


def get(url):
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url, timeout=30) as response:
            return response.status, response.read().decode()
    except urllib.error.HTTPError as error:
        return error.code, ""
