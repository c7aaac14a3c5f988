"""`gate --retry`, `--record` and `--allow-offline`, on real suites."""

import functools
import json
import os
import random
import shlex
import subprocess
import tempfile
from pathlib import Path

import harness
import pytest
from histories import History, stamp
from http_receiver import HttpReceiver, Response
from service import serving
from suites import GoogleTest, Pytest, faults
from team import Team

NO_CI = dict.fromkeys(["GITHUB_ACTIONS", "GITLAB_CI", "BUILDKITE", "CIRCLECI", "JENKINS_URL", "JENKINS_HOME"], "")
TOKEN = "a-token-for-the-gate-tests"


@functools.cache
def report_of(kind, **switches):
    """From a real run of the whole suite."""
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(kind(Path(folder)).reporting_to("report.xml"), cwd=folder, capture_output=True,
                       env={**os.environ, **faults(**switches)})
        return Path(folder, "report.xml").read_text()


class Project:
    """Its victim has flaked at `rate` in 60 runs, and was run again each time. Its report is of one more flake."""

    def __init__(self, kind, folder, rate=0.3):
        self.kind, self.folder, self.suite, self.history = kind, folder, kind(folder), History(folder)
        [green], [red] = (harness.export(self.write(**switches)) for switches in ({}, {"rate": 1}))
        chance = random.Random(1)
        for run in self.history.runs(60):
            for attempt in range(1, 99):
                seen = red if chance.random() < rate else green
                run.job(attempt=attempt, outcome=seen["outcome"], tests=seen["tests"])
                if seen is green:
                    break
        self.retry = ["--retry", shlex.join(self.suite.command)]
        self.where, self.runs = ["--db", "ci.db", "--now", stamp(self.history.minute + 600)], 9000
        harness.run("ingest", self.history.file, *self.where[:2], cwd=folder, env=NO_CI)

    def write(self, **switches):
        (self.folder / "report.xml").write_text(report_of(self.kind, **switches))
        return self.folder / "report.xml"

    def gate(self, *flags, commit="f00", **switches):
        self.runs += 1
        done = subprocess.run(
            [harness.PROGRAM, "gate", "report.xml", "--repo", "acme/app", "--job", "test", "--run-id", str(self.runs),
             "--commit", commit, "--branch", "mine", "--event", "pull_request", "--format", "json", *self.where,
             *flags],
            cwd=self.folder, env={**os.environ, **NO_CI, **faults(**switches), "FLAKECAST_TOKEN": TOKEN},
            capture_output=True, text=True, timeout=120)
        assert done.returncode in (0, 1), done.stderr
        result = json.loads(done.stdout)
        assert result["passed"] == (done.returncode == 0)
        return result

    def objection(self, *flags, **how):
        [failure] = self.gate(*flags, **how)["failures"]
        return failure.get("objection")

    def recorded(self):
        """The last job's outcome, and the victim's tries in it."""
        [record] = [r for r in harness.export(*self.where, cwd=self.folder) if r["run_id"] == str(self.runs)]
        return record["outcome"], [test["outcome"] for test in record["tests"] if test["name"] == self.suite.victim]


@pytest.fixture(params=[Pytest, GoogleTest])
def project(request, tmp_path):
    return Project(request.param, tmp_path)


@pytest.fixture
def gtest(tmp_path):
    return Project(GoogleTest, tmp_path)


def test_a_flake_that_the_change_made_certain_is_refused_on_the_first_run(project):
    assert project.gate()["passed"]
    [failure] = project.gate(*project.retry, "--record", rate=1)["failures"]
    assert not failure["excused"] and failure["retries"] == failure["retries_allowed"] > 2
    assert project.recorded() == ("fail", ["fail"] * (1 + failure["retries"]))


@pytest.mark.parametrize("kind, rate, trials", [(GoogleTest, 0.5, 100), (Pytest, 0.1, 20)])
def test_at_least_95_in_100_true_flakes_pass(tmp_path, kind, rate, trials):
    project = Project(kind, tmp_path, rate)
    passed = sum(project.gate(*project.retry, rate=rate, seed=1)["passed"] for _ in range(trials))
    print(f"{kind.__name__} at {rate}: {passed} of {trials}")
    assert passed >= 0.95 * trials


def test_the_tries_follow_the_rate_up_to_a_limit(tmp_path):
    def allowed(rate, config="{}"):
        folder = Path(tempfile.mkdtemp(dir=tmp_path))
        (folder / "own.yaml").write_text(config)
        project = Project(GoogleTest, folder, rate)
        return project.gate(*project.retry, "--config", "own.yaml")["failures"][0]["retries_allowed"]

    assert 2 == allowed(0.5, "gate: {most_retries: 2}") < allowed(0.1) < allowed(0.5) <= 10


def test_a_test_that_the_change_polluted_is_not_excused_by_passing_alone(project):
    project.write(polluters=20)
    assert "new way" in project.objection(*project.retry, polluters=20)
    assert not (project.folder / "draws").exists()


def test_nor_is_one_that_never_flaked(tmp_path):
    project = Project(GoogleTest, tmp_path, rate=0)
    assert project.objection(*project.retry) and not (tmp_path / "draws").exists()


def test_a_retry_that_leaves_the_test_out_excuses_nothing(project):
    without = ["-k", "not test_250"] if project.kind is Pytest else ["--gtest_list_tests"]
    for command in (["true", "{tests}"], ["./absent", "{tests}"], [*project.suite.command, *without],
                    ["printf", r"TAP version 13\n1..1\nok 1 - other%.0s\n", "{tests}"],
                    ["printf", r"TAP version 13\n1..1\nok 1 - %s # SKIP\n", "{tests}"]):
        assert "did not run it" in project.objection("--retry", shlex.join(command))


def test_nor_does_one_that_passes_it_and_then_fails(gtest):
    script = r"""printf 'TAP version 13\n1..1\nok 1 - %s\n' "$0"; exit $1"""
    assert not gtest.objection("--retry", shlex.join(["sh", "-c", script, "{tests}", "0"]))
    assert "status 3" in gtest.objection("--retry", shlex.join(["sh", "-c", script, "{tests}", "3"]))


def test_a_job_s_shard_does_not_hide_the_test_from_its_retry(gtest):
    assert gtest.gate(*gtest.retry, gtest_total_shards=4, gtest_shard_index=2)["passed"]


def test_a_pass_on_retry_answers_no_objection_to_the_job(gtest):
    assert "cut short" in gtest.gate(*gtest.retry, "--exit-status", "2")["headline"]
    subprocess.run([*gtest.suite.reporting_to("report.xml"), "--gtest_filter=-Part0*:Part1*"], cwd=gtest.folder,
                   env=faults(rate=1), capture_output=True)
    assert "400 tests ran, where 500 usually do" in gtest.gate(*gtest.retry)["headline"]


def test_without_retries_a_second_failure_on_one_change_is_refused_until_the_code_has_passed(gtest):
    assert gtest.gate("--record")["passed"] and gtest.recorded() == ("fail", ["fail"])
    # The CI service then says that the job was green.
    green = {"repo": "acme/app", "run_id": str(gtest.runs), "attempt": 1, "job": "test", "outcome": "pass",
             "finished_at": stamp(gtest.history.minute + 601)}
    harness.run("ingest", harness.write_records(gtest.folder / "api.jsonl", [green]), "--db", gtest.folder / "ci.db")
    gtest.where[-1] = stamp(gtest.history.minute + 610)
    assert "failed on this change before" in gtest.objection()
    assert gtest.objection(commit="f01")
    assert gtest.gate(*gtest.retry, "--record")["passed"] and gtest.recorded() == ("pass", ["fail", "pass"])
    gtest.where[-1] = stamp(gtest.history.minute + 620)
    assert gtest.gate()["passed"] and not gtest.gate(commit="f01")["passed"]


def test_a_job_that_was_kept_green_teaches(gtest):
    def flakes():
        [finding] = harness.findings(*gtest.where, "--dry-run", kind="flaky_test", cwd=gtest.folder)
        return finding["figures"]["flakes"]

    before = flakes()
    assert gtest.gate(*gtest.retry, "--record")["passed"] and flakes() == before + 1


def test_through_a_server_and_without_it(gtest):
    (gtest.folder / "server").mkdir()
    team = Team(gtest.folder / "server", rules=(), window="36500d", schedule="every 1d", serve={"token": TOKEN})
    team.run("ingest", gtest.history.file)
    with serving(team) as url:
        gtest.where = ["--server", url, "--allow-offline", "--record"]
        assert "retries" in gtest.objection(*gtest.retry, rate=1)
        assert gtest.gate(*gtest.retry)["passed"]
    offline, gtest.where = gtest.where, ["--config", team.file]
    assert gtest.recorded() == ("pass", ["fail", "pass"])
    gtest.where = offline
    assert "only a green report" in gtest.gate(*gtest.retry)["headline"]
    gtest.write()
    result = gtest.gate()
    assert result["passed"] and "not checked" in result["remarks"][0] and "not recorded" in result["remarks"][1]
    assert not gtest.gate("--exit-status", "1")["passed"]
    gtest.where = offline[:2]
    assert not gtest.gate()["passed"]


@pytest.mark.parametrize("status, passed", [(502, True), (401, False), (404, False), (200, False)])
def test_a_server_that_refuses_is_not_offline(gtest, status, passed):
    gtest.write()
    with HttpReceiver() as server:
        server.script = [Response(status)]
        gtest.where = ["--server", server.url, "--allow-offline"]
        assert gtest.gate()["passed"] == passed


@pytest.mark.parametrize("flags, error", [
    (["--retry", "make && pytest"], 'cannot hold "&&"'),
    (["--retry", "pytest 'a"], "not closed"),
    (["--retry", ""], "is empty"),
    (["--record"], "needs the run's id"),
    (["--allow-offline"], "requires --server"),
])
def test_mistakes_are_named(tmp_path, flags, error):
    assert error in harness.run("gate", "report.xml", "--db", "ci.db", *flags, status=2, cwd=tmp_path, env=NO_CI).stderr


def test_a_standing_mark_does_not_excuse_a_second_failure_on_one_change(gtest):
    harness.run("mark", gtest.suite.victim, "--as", "flaky", *gtest.where, cwd=gtest.folder)
    assert gtest.gate("--record")["passed"]
    assert "failed on this change before" in gtest.objection(commit="f01")
    assert gtest.gate(*gtest.retry, commit="f01")["passed"]


def test_a_retry_comes_after_the_test_that_sets_up_what_the_flake_needs(tmp_path):
    project, chance, setter = Project(GoogleTest, tmp_path, 0), random.Random(1), GoogleTest.name(77)
    [green], [red] = (harness.export(project.write(**switches)) for switches in ({}, {"needs": 400}))
    history = History(tmp_path)
    for run in history.runs(40):
        for attempt in range(1, 99):
            order = chance.sample([test["name"] for test in green["tests"]], len(green["tests"]))
            seen = green if order.index(setter) < order.index(project.suite.victim) else red
            tests = {test["name"]: test for test in seen["tests"]}
            run.job(attempt=attempt, outcome=seen["outcome"], tests=[tests[name] for name in order])
            if seen is green:
                break
    (tmp_path / "ci.db").unlink()
    harness.run("ingest", history.file, "--db", "ci.db", cwd=tmp_path, env=NO_CI)
    [failure] = project.gate(*project.retry, needs=77)["failures"]
    assert (failure["excused"], failure["retry_after"], failure["retries"]) == (True, [setter], 1)
