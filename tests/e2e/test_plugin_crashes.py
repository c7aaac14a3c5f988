"""A plugin that takes the process down is named last, and leaves the store whole."""

import resource
import signal
import sqlite3

import pytest
from harness import BUILD, export
from team import LOG, Team, at, job


@pytest.fixture
def team(tmp_path):
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    team = Team(tmp_path, plugin_dirs=[str(BUILD / "test_plugins/probes")])
    team.scan(1)
    team.add(job(1.5))
    return team


def last_words(team, status):
    """Also checks that the next scan, without the plugin, sends the alert that was due."""
    said = team.run("scan", "--now", at(2), status=status).stderr.splitlines()[-1]
    assert sqlite3.connect(team.store).execute("pragma integrity_check").fetchall() == [("ok",)]
    team.config["detectors"].pop("faulty", None)
    team.configure(sinks={"log": LOG}, sources=team.config["sources"][:1])
    assert team.news(2) == [("opened", "build is red")]
    return said.removeprefix("flakecast: error: ")


@pytest.mark.parametrize("fault, status, words", [
    ("crash", -signal.SIGSEGV, "plugin faulty: it crashed the process with SIGSEGV"),
    ("overflow_stack", -signal.SIGSEGV, "plugin faulty: it crashed the process with SIGSEGV"),
    ("crash_in_thread", -signal.SIGABRT, "the process crashed with SIGABRT during a call to plugin faulty"),
    ("exit", 2, "plugin faulty: it ended the process"),
])
def test_a_detector(team, fault, status, words):
    team.configure(detectors={**team.config["detectors"], "faulty": {"fault": fault}})
    assert last_words(team, status) == words


def test_a_source(team):
    team.configure(sources=[*team.config["sources"], {"type": "crashing_source"}])
    assert last_words(team, -signal.SIGABRT) == "plugin crashing_source: it crashed the process with SIGABRT"
    assert {"lint-0", "build-1.5"} <= {record["run_id"] for record in export("--db", team.store)}


def test_a_sink(team):
    team.configure(sinks={"log": {"type": "crashing_sink"}})
    assert last_words(team, -signal.SIGABRT) == "plugin crashing_sink: it crashed the process with SIGABRT"
