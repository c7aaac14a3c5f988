"""Which job `ingest` gives test reports to."""

import time
from datetime import datetime

import harness
import pytest

SYSTEMS = {
    "GitHub Actions": (
        "GITHUB_ACTIONS=true GITHUB_REPOSITORY=acme/app GITHUB_WORKFLOW=ci GITHUB_RUN_ID=42 GITHUB_RUN_ATTEMPT=2 "
        "GITHUB_RUN_NUMBER=9 GITHUB_JOB=unit GITHUB_SHA=9fc1 GITHUB_EVENT_NAME=pull_request GITHUB_HEAD_REF=fix "
        "GITHUB_REF_NAME=7/merge GITHUB_REF=refs/pull/7/merge GITHUB_BASE_REF=main "
        "GITHUB_SERVER_URL=https://ci.example",
        {"workflow": "ci", "attempt": 2, "run_number": 9, "base_branch": "main",
         "url": "https://ci.example/acme/app/actions/runs/42"}),
    "GitLab CI": (
        "GITLAB_CI=true CI_PROJECT_PATH=acme/app CI_PIPELINE_NAME=ci CI_PIPELINE_ID=42 CI_PIPELINE_IID=9 "
        "CI_JOB_NAME=unit CI_JOB_ID=5 CI_COMMIT_SHA=9fc1 CI_PIPELINE_SOURCE=merge_request_event "
        "CI_COMMIT_REF_NAME=fix CI_MERGE_REQUEST_IID=7 CI_MERGE_REQUEST_TARGET_BRANCH_NAME=main "
        "CI_JOB_URL=https://ci.example/5",
        {"workflow": "ci", "job_id": "5", "run_number": 9, "base_branch": "main"}),
    "Jenkins": (
        "JENKINS_URL=https://ci.example GIT_URL=https://bot:hunter2@git.example/acme/app.git JOB_NAME=ci/PR-7 "
        "BUILD_TAG=42 BUILD_NUMBER=9 STAGE_NAME=unit GIT_COMMIT=9fc1 BRANCH_NAME=PR-7 CHANGE_BRANCH=fix CHANGE_ID=7 "
        "CHANGE_TARGET=main BUILD_URL=https://ci.example/5",
        {"workflow": "ci", "run_number": 9, "base_branch": "main"}),
    "Buildkite": (
        "BUILDKITE=true BUILDKITE_REPO=git@git.example:acme/app.git BUILDKITE_PIPELINE_SLUG=ci BUILDKITE_BUILD_ID=42 "
        "BUILDKITE_BUILD_NUMBER=9 BUILDKITE_LABEL=unit BUILDKITE_PARALLEL_JOB=0 BUILDKITE_JOB_ID=5 "
        "BUILDKITE_RETRY_COUNT=1 BUILDKITE_COMMIT=9fc1 BUILDKITE_SOURCE=webhook BUILDKITE_BRANCH=fix "
        "BUILDKITE_PULL_REQUEST=7 BUILDKITE_PULL_REQUEST_BASE_BRANCH=main BUILDKITE_BUILD_URL=https://ci.example/5",
        {"workflow": "ci", "job": "unit (0)", "job_id": "5", "attempt": 2, "run_number": 9, "base_branch": "main"}),
    "CircleCI": (
        "CIRCLECI=true CIRCLE_PROJECT_USERNAME=acme CIRCLE_PROJECT_REPONAME=app CIRCLE_WORKFLOW_ID=42 CIRCLE_JOB=unit "
        "CIRCLE_BUILD_NUM=5 CIRCLE_SHA1=9fc1 CIRCLE_BRANCH=fix "
        "CIRCLE_PULL_REQUEST=https://git.example/acme/app/pull/7 CIRCLE_BUILD_URL=https://ci.example/5",
        {"job_id": "5"}),
}


def environment(system):
    return dict(pair.split("=") for pair in SYSTEMS[system][0].split())


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    for name in {name for system in SYSTEMS for name in environment(system)} | {"JENKINS_HOME"}:
        monkeypatch.delenv(name, raising=False)
    monkeypatch.chdir(tmp_path)
    for name, failure in (("red", "<failure message='no'/>"), ("green", "")):
        (tmp_path / f"{name}.xml").write_text(
            f"<testsuite><testcase classname='Cart' name='{name}'>{failure}</testcase></testsuite>")


def ingest(*arguments, **how):
    harness.run("ingest", "--db", "ci.db", *arguments, **how)
    return harness.export("--db", "ci.db")


@pytest.mark.parametrize("system", SYSTEMS)
def test_the_environment_names_the_job(system):
    record, = ingest("green.xml", env=environment(system))
    assert abs(datetime.fromisoformat(record.pop("finished_at")).timestamp() - time.time()) < 60
    assert len(record.pop("tests")) == 1
    assert record == {"repo": "acme/app", "run_id": "42", "attempt": 1, "job": "unit", "commit": "9fc1",
                      "branch": "fix", "event": "pull_request", "pr": 7, "url": "https://ci.example/5",
                      "outcome": "pass", **SYSTEMS[system][1]}


def test_flags_outrank_the_environment():
    given = {"repo": "acme/lib", "run_id": "43", "attempt": 3, "job": "unit (linux)", "commit": "77aa", "branch": "dev",
             "event": "push"}
    flags = [f"--{key.replace('_', '-')}={value}" for key, value in given.items()]
    record, = ingest("green.xml", *flags, env=environment("GitHub Actions"))
    assert {key: record[key] for key in given} == given and record["workflow"] == "ci"


def test_only_ingest_reads_the_environment():
    record, = harness.export("green.xml", env=environment("GitHub Actions"))
    assert "repo" not in record and record["run_id"] != "42"


def test_with_no_run_each_report_is_its_own():
    assert [record["repo"] for record in ingest("red.xml", "green.xml", "--repo", "acme/app")] == ["acme/app"] * 2


@pytest.mark.parametrize("calls", [[["red.xml", "green.xml"]], [["green.xml", "red.xml"]],
                                   [["red.xml"], ["green.xml"]], [["green.xml"], ["red.xml"]]], ids=str)
def test_a_job_s_reports_make_one_record_that_fails_if_any_does(calls):
    for number, reports in enumerate(calls):
        time.sleep(1.1 * number)
        record, = ingest(*reports, "--run-id", "42")
    assert record["outcome"] == "fail"
    assert {test["name"]: test["outcome"] for test in record["tests"]} == {"Cart.red": "fail", "Cart.green": "pass"}


def test_a_retried_job_with_a_new_id_is_another_record():
    ingest("red.xml", env=environment("GitLab CI"))
    records = ingest("green.xml", env={**environment("GitLab CI"), "CI_JOB_ID": "6"})
    assert {record["job_id"]: record["outcome"] for record in records} == {"5": "fail", "6": "pass"}


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("content", ["", "<testsuite><testcase name='a'><fail"])
@pytest.mark.parametrize("sound, outcome", [("green", "unknown"), ("red", "fail")])
def test_a_job_with_a_bad_report_is_no_pass(tmp_path, sound, outcome, content, order):
    (tmp_path / "bad.xml").write_text(content)
    record, = ingest(*[f"{sound}.xml", "bad.xml"][::order], "--run-id", "42", status=3)
    assert (record.get("outcome", "unknown"), [test["name"] for test in record["tests"]]) == (
        outcome, [f"Cart.{sound}"])
