"""What is read from GitHub, against the stand-in."""

import gzip
import io
import json
import re
import sys
import tarfile

import harness
import jsonschema
import pytest
from github_payloads import junit
from github_server import Answer
from harness import zipped
from histories import TESTS, results, stamp

NOW = ("--now", stamp(24 * 60))
RECORDED = harness.SHARED / "data/github"
LOST = "The self-hosted runner lost communication with the server."


@pytest.fixture
def fetch(github, history):
    def records(*arguments, **how):
        github.load(history.records)
        return harness.export("github:acme/app", *NOW, *arguments, **how)
    return records


def test_a_job_s_fields_and_its_failure(fetch, history):
    history.pull(7, base_branch="main").job(
        "test", "fail", pool="self-hosted,linux", runner="box-1", step="Install", url="https://github.example/j/1",
        message="Process completed with exit code 1.",
        log="npm error code ETIMEDOUT, trying again\n" + "fine\n" * 20 + "\x1b[31mnpm error code E503\x1b[0m\n"
            "##[error]Process completed with exit code 1.\nerror in clean-up")
    record, = fetch()
    excerpt = record.pop("log_excerpt")
    assert record == {
        **{key: value for key, value in history.records[0].items() if key not in ("log", "labels")}, "job_id": "1000",
        "run_outcome": "fail", "context": {"platform": "linux"}, "steps": [{"name": "Install", "outcome": "fail"}],
        "message": "npm error code E503\nProcess completed with exit code 1.",
        "log_url": "https://github.example/j/1#step:3:22"}
    assert excerpt.startswith("22: npm error code E503")


def test_a_job_listed_again_counts_once_and_namesakes_each(fetch, history):
    history.push().job("lint").job("test", "fail").job("test", attempt=2).job("shard").job("shard")
    assert sorted((r["job"], r["attempt"], r.get("run_outcome")) for r in fetch()) == [
        ("lint", 1, None), ("shard", 1, None), ("shard", 1, None), ("test", 1, None), ("test", 2, "pass")]


@pytest.mark.parametrize("listed, workflow", [(True, "ci"), (False, ".github/workflows/ci.yml")])
def test_a_run_s_title_is_not_its_workflow(fetch, github, history, listed, workflow):
    for number in range(3):
        history.push(run_name=f"Deploy {number} by someone").job()
    github.refuse = {} if listed else {"workflows": Answer(404)}
    assert [record["workflow"] for record in fetch()] == [workflow] * 3


def test_dependabot_s_updates_are_no_runs_of_the_trunk(fetch, history):
    history.calm(12)
    for number in range(6):
        history.run(event="dynamic", branch="main", commit=history.records[0]["commit"], workflow="Dependabot Updates",
                    run_name=f"pip in /. - Update #{number}", path="dynamic/dependabot/dependabot-updates").job(
            "Dependabot", "fail" if number else "pass")
    assert {record["workflow"] for record in fetch()} == {"ci"}
    assert history.findings() == [], "nor are those that are stored"


def test_the_pull_request_is_found_once_it_is_closed_or_from_a_fork(fetch, github, history):
    history.pull(7, branch="fix", base_branch="main", closed_at=stamp(60)).job()
    history.pull(8, branch="fix", base_branch="v2", closed_at=stamp(200)).job()
    history.pull(9, branch="fix", base_branch="main", fork="someone/app").job()
    history.pull(10, base_branch="main").job()
    assert [(record["pr"], record["base_branch"]) for record in fetch()] == [
        (7, "main"), (8, "v2"), (9, "main"), (10, "main")]
    assert github.spent["pulls"] == 2


def test_a_pull_request_into_a_fork_is_not_the_run_s(github, history):
    history.pull(7).job()
    github.load(history.records)
    run = github.runs[1].summary()
    run["pull_requests"][0] |= {"number": 1, "base": {"ref": "main", "repo": {"id": 2}}}
    github.replace = {"runs": lambda _: {"total_count": 1, "workflow_runs": [run]}}
    assert [record["pr"] for record in harness.export("github:acme/app", *NOW)] == [7]


def tarred(content):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        entry = tarfile.TarInfo("junit.xml")
        entry.size = len(content)
        archive.addfile(entry, io.BytesIO(content))
    return packed.getvalue()


@pytest.mark.parametrize("pack", [bytes, gzip.compress, tarred])
def test_an_artifact_need_not_be_a_zip(fetch, history, pack):
    history.push().job(artifact="junit.xml", zip=pack(junit([{"name": "b", "outcome": "fail"}]).encode()),
                       **results([TESTS[0]]))
    assert [test["name"] for test in fetch()[0]["tests"]] == ["b"]


def test_the_files_of_one_report_in_an_artifact_are_joined(fetch, history):
    tries = {f"allure/{start}-result.json": json.dumps({
        "uuid": str(start), "historyId": "h", "fullName": "cart.adds", "name": "adds", "status": status,
        "start": start, "stop": start + 1}) for start, status in ((2000, "passed"), (1000, "failed"))}
    history.push().job(zip=zipped(tries), **results([TESTS[0]]))
    assert [(test["name"], test["outcome"]) for test in fetch()[0]["tests"]] == [
        ("cart.adds", "fail"), ("cart.adds", "pass")]


def test_jobs_with_no_runner_have_no_start(fetch, history):
    nothing = {"runner": None, "started_at": None}
    history.push().job("waits", "queued", finished_at=None, **nothing).job("runs", "running", finished_at=None)
    history.push().job("stopped", "cancelled", **nothing)
    assert {r["job"]: (r["outcome"], "started_at" in r) for r in fetch()} == {
        "waits": ("queued", False), "runs": ("running", True), "stopped": ("cancelled", False)}


@pytest.mark.parametrize("log, tests", [
    ("FAILED tests/test_a.py::TestB::test_c[x - y] - assert 1 == 2\nERROR t.py::test_d",
     {"tests/test_a.py::TestB::test_c[x - y]": "assert 1 == 2", "t.py::test_d": None}),
    ("[  FAILED  ] Cart.Adds (3 ms)\n[  FAILED  ] 2 tests, listed below:\n"
     "[  FAILED  ] Big/P.Even/1, where GetParam() = 3",
     {"Cart.Adds": None, "Big/P.Even/1": None}),
    ("The following tests FAILED:\n\t  4 - cart adds (Failed)\n\t 12 - slow (Timeout)",
     {"cart adds": "Failed", "slow": "Timeout"}),
    ("--- FAIL: TestA (0.00s)\n    --- FAIL: TestA/b (0.00s)\nFAIL\nFAIL\tshop/cart\t0.1s\n--- FAIL: TestA (1s)\n"
     "FAIL\tshop/mail\t1s", {"shop/cart.TestA": None, "shop/cart.TestA/b": None, "shop/mail.TestA": None}),
    ("  ● Console\n  ● cart › totals › adds", {"cart totals adds": None}),
    ("test cart::adds ... FAILED\ntest cart::empty ... ok\n        FAIL [   0.012s] shop::bin mail::sends",
     {"cart::adds": None, "mail::sends": f"Error: {LOST}"}),
    ("[ERROR] Tests run: 2, Failures: 1, Errors: 0, Skipped: 0, Time elapsed: 1 s <<< FAILURE! -- in shop.CartTest\n"
     "[ERROR] shop.CartTest.adds -- Time elapsed: 0.01 s <<< FAILURE!\n"
     "[ERROR] sends(shop.MailTest)  Time elapsed: 0.2 s  <<< ERROR!",
     {"shop.CartTest.adds": None, "shop.MailTest.sends": None}),
], ids=["pytest", "GoogleTest", "CTest", "go test", "Jest", "cargo", "Maven"])
def test_failing_tests_are_read_from_the_log(fetch, history, log, tests):
    history.push().job(outcome="fail", step="Test", log=f"{log}\nError: {LOST}\n##[error]Exit.")
    record, = fetch()
    assert {test["name"]: test.get("message") for test in record["tests"]} == tests
    assert record["message"] == "Exit.", "what tests print is not the job's message"


def test_a_passing_log_is_fetched_once_and_only_its_hashes_are_kept(fetch, github, history, tmp_path):
    usual = "curl: (6) Could not resolve host: metrics.example.com"
    history.push().job("lint", log=f"{usual}\nall good").job("docs", log="never fetched")
    for _ in range(3):
        history.push().job("lint", "fail", step="Lint", log=f"{usual}\nplease sort the imports\n##[error]Exit.")
    cache = {"XDG_CACHE_HOME": str(tmp_path)}
    reds = [record for record in fetch(env=cache) if record["outcome"] == "fail"]
    assert [red["log_excerpt"].splitlines()[0] for red in reds] == ["2: please sort the imports"] * 3
    assert not any("metrics" in red["message"] for red in reds)
    assert (github.spent["logs"], github.spent["green runs"]) == (4, 1)
    kept, = tmp_path.glob("flakecast/github-passing-1/*/*")
    assert all(line.isdigit() for line in kept.read_text().splitlines())

    history.push().job("lint", "fail", step="Lint", log=f"{usual}\nplease add a title\n##[error]Exit.")
    assert "metrics" not in fetch(env=cache)[-1]["log_excerpt"]
    assert (github.spent["logs"], github.spent["green runs"]) == (1, 0)


def test_a_retry_that_only_the_log_shows_is_added_to_the_report(fetch, history):
    log = f"1/2 Test #1: {TESTS[0]} ....***Failed 1 sec\n    Test #1: {TESTS[0]} ....   Passed    1.0 sec\n"
    history.push().job(step="Test", log=log, **results([TESTS[1]]))
    record, = fetch()
    assert [test["outcome"] for test in record["tests"] if test["name"] == TESTS[0]] == ["fail", "pass"]


def test_it_says_which_line_would_give_reports(github, history):
    history.push().job(outcome="fail", step="Test", log="FAILED t.py::test_a")
    github.load(history.records)
    note, = harness.scan("github:acme/app", *NOW)["summary"]["notes"]
    assert "--junitxml" in note["reason"] and "upload-artifact" in note["reason"]


def test_a_report_goes_to_the_job_that_its_time_and_name_show(fetch, history):
    run = history.push()
    for version, failing in (("3.1", []), ("3.11", [TESTS[0]])):
        run.job(f"test (linux, {version})", artifact=f"junit-linux-{version}", **results(failing))
    run.job("late", minutes=30, artifact="test-results", **results(tests=TESTS[:2]))
    assert {r["job"]: (len(r["tests"]), r["tests"][0]["name"] if r["job"] == "late" else
                       sum(t["outcome"] == "fail" for t in r["tests"])) for r in fetch()} == {
        "test (linux, 3.1)": (40, 0), "test (linux, 3.11)": (40, 1), "late": (2, TESTS[0])}


def test_a_report_that_could_be_either_job_s_goes_to_neither(fetch, history):
    history.push().job("test (a)", artifact="test-results", **results([TESTS[0]])).job("build", "fail")
    assert ["tests" in record for record in fetch()] == [False, False]


def test_a_green_job_that_gathers_reports_is_not_given_their_failures(fetch, history):
    history.push().job(outcome="fail").job("gather", after=11, tests=results([TESTS[0]])["tests"])
    assert ["tests" in record for record in fetch()] == [False, False]


@pytest.mark.parametrize("content", [b"PK\x03\x04 damaged", zipped({"junit.xml": "<testsuite><testcase"})])
def test_a_damaged_artifact_costs_only_itself(github, history, content):
    history.push().job(zip=content, **results([TESTS[0]]))
    github.load(history.records)
    summary = harness.scan("github:acme/app", *NOW)["summary"]
    assert (summary["jobs"], summary["tests"], len(summary["notes"])) == (1, 0, 1)


def test_an_artifact_past_the_limit_is_not_downloaded(github, history):
    history.push().job(**results([TESTS[0]]))
    github.load(history.records)
    artifact, = github.runs[1].artifacts()
    github.replace = {"artifacts": lambda _: {"total_count": 1, "artifacts": [{**artifact, "size_in_bytes": 1 << 30}]}}
    note, = harness.scan("github:acme/app", *NOW)["summary"]["notes"]
    assert "limit of 128 MiB" in note["reason"] and github.spent["zip"] == 0


def test_a_team_s_own_log_patterns(github, history, stored, tmp_path):
    history.push().job(outcome="fail", step="Test", log="not ok 3 adds up\nFAILED t.py::test_a")
    github.load(history.records)
    patterns = tmp_path / "logs.yaml"
    patterns.write_text(r"logs: {runners: [{id: bats, line: '^not ok \d+ (?P<test>.+)$'}]}")
    record, = stored("github_api", NOW[1], repos=["acme/app"], log_patterns=str(patterns))
    assert [test["name"] for test in record["tests"]] == ["adds up", "t.py::test_a"]


def test_expired_or_forbidden_details_cost_only_themselves(github, history):
    for run in history.runs(30):
        run.job(step="Test", message=LOST, **results([TESTS[0]]))
    github.load(history.records)
    github.refuse = {"logs": Answer(410), "zip": Answer(410), "annotations": Answer(
        403, {"message": "Resource not accessible by personal access token"},
        X_Accepted_GitHub_Permissions="checks=read")}
    summary = harness.scan("github:acme/app", *NOW)["summary"]
    note, = summary["notes"]
    assert summary["jobs"] == 30 and "needs the permission checks=read" in note["reason"]


def test_the_token_goes_to_no_other_host_and_is_never_shown_or_kept(fetch, github, history, tmp_path):
    history.push().job(step="Test", log="##[error]boom", **results([TESTS[0]]))
    record, = fetch()
    assert (record["message"], len(record["tests"]), github.tokens_at_storage) == ("boom", 40, [])
    assert not [file for file in tmp_path.rglob("*") if file.is_file() and b"test-token" in file.read_bytes()]
    errors = harness.run("scan", "github:acme/app", *NOW, env={"GITHUB_TOKEN": "wrong-token"}, status=2).stderr
    assert "Bad credentials" in errors and "wrong-token" not in errors


def test_an_unknown_repository_names_the_permission(github):
    assert "actions=read" in harness.run("scan", "github:acme/none", *NOW, status=2).stderr


def test_a_token_command_is_run_again_when_its_token_expires(github, history, stored, tmp_path):
    github.load(history.calm(3).records)
    script = ("import pathlib; used = pathlib.Path(%r); print('test-token' if used.exists() else 'stale'); used.touch()"
              % str(tmp_path / "used"))
    assert len(stored("github_api", NOW[1], repos=["acme/app"], token_command=[sys.executable, "-c", script])) == 9


def test_an_organisation_and_filters(github, history, stored):
    for repo in ("acme/app", "acme/lib", "other/app"):
        history.push(repo=repo).job()
        history.push("dev", repo=repo).job()
        history.push(repo=repo, workflow="docs").job()
    github.load(history.records)
    assert [(r["repo"], r["workflow"], r["branch"]) for r in stored(
        "github_api", NOW[1], orgs=["acme"], workflows=["ci.yml"], branches=["main"])] == [
        ("acme/app", "ci", "main"), ("acme/lib", "ci", "main")]


def without_nullable(schema):
    """OpenAPI 3.0 says `nullable` where JSON Schema has a type."""
    if isinstance(schema, list):
        return [without_nullable(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    plain = {key: without_nullable(value) for key, value in schema.items()}
    return {"anyOf": [{"type": "null"}, plain]} if schema.get("nullable") is True else plain


@harness.needs_shared
def test_the_stand_in_answers_as_github_s_description_says(fetch, github, history):
    history.pull().job("lint").job(step="Test", message=LOST, **results([TESTS[0]])).job(attempt=2)
    fetch("--since", stamp(0))
    description = without_nullable(json.loads((RECORDED / "github-actions.openapi.json").read_text()))
    github.served["runs"] = {"total_count": 1, "workflow_runs": [run.summary() for run in github.runs.values()]}
    for kind, path in {"runs": "actions/runs", "jobs": "actions/runs/{run_id}/jobs",
                       "artifacts": "actions/runs/{run_id}/artifacts",
                       "annotations": "check-runs/{check_run_id}/annotations"}.items():
        answer = description["paths"]["/repos/{owner}/{repo}/" + path]["get"]["responses"]["200"]
        validator = jsonschema.Draft4Validator({**description, **answer["content"]["application/json"]["schema"]})
        validator.validate(github.served[kind])
        assert not validator.is_valid({"total_count": 1} if kind != "annotations" else [{}])


@harness.needs_shared
@pytest.mark.parametrize("jobs, outcomes, annotations, message", [
    ("jobs-attempt2-all-rerun", {"pass": 3, "fail": 1}, "annotations-step-timeout", "The action has timed out."),
    ("jobs-failed-and-cancelled", {"pass": 18, "fail": 2, "cancelled": 1}, "annotations-runner-lost",
     "The self-hosted runner: tt-metal-ci-vm-46 lost communication"),
])
def test_recorded_responses(github, jobs, outcomes, annotations, message):
    files = {"runs": "list-runs-excerpt", "jobs": jobs, "annotations": annotations, "artifacts": "artifacts"}
    github.replace = {kind: lambda _, name=name: json.loads((RECORDED / f"{name}.json").read_text())
                      for kind, name in files.items()}
    github.refuse = {"logs": Answer(410)}
    records = harness.export("github:acme/app", "--since", "2024-02-13T00:00:00Z", "--now", "2024-12-01T00:00:00Z")
    assert {outcome: sum(r["outcome"] == outcome for r in records) for outcome in outcomes} == outcomes
    assert {(r["run_id"], r["event"], r["run_number"]) for r in records} == {("7892624040", "workflow_dispatch", 48)}
    failed = [record for record in records if record["outcome"] == "fail"]
    assert all(r["message"].startswith(message) and "\n" not in r["message"] and r["runner"] for r in failed)


def test_no_secret_reaches_the_cache(fetch, github, history, tmp_path):
    token = "ghp_" + "a1" * 18
    history.push().job(outcome="fail", step="Test", message=f"bad {token}",
                       log="FAILED t.py::test_a - DB_PASSWORD=hunter2hunter2")
    history.push().job(outcome="fail", tests=[{"name": "a", "outcome": "fail", "message": f"sent {token}"}])
    history.push().job(outcome="fail", step="Test", log=f"FAILED t.py::test_b[{token}]")
    first = fetch()
    cached = "".join(file.read_text() for file in (tmp_path / "cache").rglob("*") if file.is_file())
    assert all(masked in cached for masked in ("bad ***", "DB_PASSWORD=***", "sent ***"))
    assert token not in cached and "hunter2" not in cached
    assert fetch() == first and github.spent["jobs"] == 1


def test_a_bad_report_costs_none_beside_it(fetch, history):
    history.push().job(zip=zipped({"a.xml": "<testsuite><testcase", "b.xml": junit([{"name": "b", "outcome": "fail"}]),
                                   "c.xml": "<testsuite><testcase"}), **results([TESTS[0]]))
    record, = fetch()
    assert [(test["name"], test["outcome"]) for test in record["tests"]] == [("b", "fail")]


@pytest.mark.parametrize("accepted, address", [(set(), "acme/app"), ({""}, "acme/app"), (set(), "acme")])
def test_a_refusal_says_that_no_token_was_found(github, accepted, address):
    github.tokens = accepted
    errors = harness.run("scan", f"github:{address}", *NOW, env={"GITHUB_TOKEN": "", "GH_TOKEN": ""}, status=2).stderr
    assert f"answered {404 if accepted else 401}" in errors
    assert "no token was found" in errors and "GITHUB_TOKEN" in errors


def test_an_address_with_no_runs_names_the_look_back(github, history):
    github.load(history.calm(1).records)
    note, = harness.scan("github:acme/app", "--now", stamp(20 * 24 * 60))["summary"]["notes"]
    assert re.fullmatch(r"it has no runs in the last 7 ?d(ays)?; look further back with --since", note["reason"])
