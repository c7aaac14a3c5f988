"""The workflows in config/github and the action, played against stand-ins for GitHub's sites and its cache."""

import re
from datetime import datetime, timedelta

import pytest
from actions_runner import CLOUD, ENTERPRISE, Runner, Sites, read, release_files
from harness import PROGRAM, ROOT, run
from histories import START, History, results
from http_receiver import Response
from installing import call

FILES = {file.stem: file for file in sorted((ROOT / "config/github").rglob("*.yml"))}
WORKFLOWS = {name: read(file) for name, file in FILES.items()}
SCANS = ["workflow", "comment", "issue", "rerun"]
ON = True  # as YAML reads the key `on`


@pytest.fixture
def sites():
    with Sites() as server:
        yield server


def on_scan(script):
    return release_files("x86_64", f'[ "$1" = scan ] || exit 0\n{script}')


def play(runner, name):
    """Every job of the workflow that its event starts."""
    for job in WORKFLOWS[name]["jobs"].values():
        if runner.value(job.get("if", "'yes'")):
            runner.play(*job["steps"])
    return not runner.failed


@pytest.mark.parametrize("name", WORKFLOWS)
def test_a_recipe_uses_the_action_of_the_release_that_ships_it(name):
    version = run("--version").stdout.split()[-1]
    assert re.findall(r"uses: OWNER/flakecast@(\S+)", FILES[name].read_text()) == [f"v{version}"]


@pytest.mark.parametrize("machine", ["x86_64", "aarch64"])
def test_the_archive_for_the_machine_is_installed(tmp_path, sites, machine):
    runner = Runner(tmp_path, sites, machine=machine)
    assert runner.action({}) and runner.output == f"built for {machine}\n"


def test_a_release_is_built_and_tried_on_arm_and_on_ubuntu_22_04_before_it_is_published():
    jobs = read(".github/workflows/release.yml")["jobs"]
    built, tried = (jobs[name]["strategy"]["matrix"] for name in ("package", "try"))
    assert {runner.endswith("-arm") for runner in built["runner"]} == {False, True}
    assert (tried["runner"], jobs["publish"]["needs"]) == (built["runner"], "try") and "ubuntu:22.04" in tried["system"]


@pytest.mark.parametrize("inputs, error", [
    ({"version": "v9"}, "No release v9 of github.com/example/flakecast"),
    ({"repository": "https://github.com/example/flakecast"}, "must be OWNER/NAME or HOST/OWNER/NAME"),
    ({"repository": f"{ENTERPRISE}/example/flakecast"}, "is on another server"),
    ({"store": "true"}, "must be read or write"), ({"store": "write"}, 'needs the input "args"')])
def test_a_wrong_input_is_named(tmp_path, sites, inputs, error):
    runner = Runner(tmp_path, sites)
    assert not runner.action(inputs) and error in runner.output
    assert sites.tokens_sent_to(ENTERPRISE) == set()


@pytest.mark.parametrize("name", WORKFLOWS)
@pytest.mark.parametrize("secret, said", [("", 'give "download-token"'), ("reader", "built for")])
def test_a_private_repository_needs_a_token_of_its_own(tmp_path, sites, name, secret, said):
    sites.tokens[CLOUD], sites.readers = {"reader"}, {"reader"}
    runner = Runner(tmp_path, sites)
    runner.context["secrets.FLAKECAST_DOWNLOAD_TOKEN"] = secret
    steps = [step for job in WORKFLOWS[name]["jobs"].values() for step in job["steps"]]
    assert runner.play(*(step for step in steps if "OWNER" in step.get("uses", ""))) == bool(secret)
    assert said in runner.output


def test_enterprise_server_installs_from_itself(tmp_path, sites):
    sites.home, runner = ENTERPRISE, Runner(tmp_path, sites, ENTERPRISE)
    assert runner.action({}), runner.output
    assert sites.tokens_sent_to(CLOUD) == set()


@pytest.mark.parametrize("here, home", [(ENTERPRISE, CLOUD), (CLOUD, ENTERPRISE)])
def test_each_server_gets_only_its_own_token(tmp_path, sites, here, home):
    sites.home, sites.tokens[home], runner = home, {"reader"}, Runner(tmp_path, sites, here)
    assert runner.action({"repository": f"{home}/example/flakecast", "download-token": "reader"}), runner.output
    assert (sites.tokens_sent_to(home), sites.tokens_sent_to(here)) == ({"reader"}, set())


def test_on_enterprise_server_the_input_token_may_be_one_for_the_cloud(tmp_path, sites):
    sites.tokens[CLOUD], runner = {"reader"}, Runner(tmp_path, sites, ENTERPRISE)
    assert runner.action({"token": "reader"}), runner.output


def test_the_input_version_names_the_release(tmp_path, sites):
    runner = Runner(tmp_path, sites)
    runner.context["github.action_ref"] = "main"
    assert runner.action({"version": "v1.2.3"}), runner.output


@pytest.mark.parametrize("name", SCANS)
def test_a_scan_continues_the_saved_store_and_no_other(name, tmp_path, sites):
    sites.files = on_scan('echo "$GITHUB_TOKEN $SLACK_WEBHOOK_URL" | tee -a "$FLAKECAST_STORE"')
    runner = Runner(tmp_path, sites, event="workflow_dispatch")
    runner.context["secrets.SLACK_WEBHOOK_URL"] = "hook"
    runner.cache["flakecast-store-4-1"] = {"flakecast.db": b"earlier\n"}
    (tmp_path / "store").mkdir()
    (tmp_path / "store/flakecast.db-wal").write_text("of another repository")
    assert play(runner, name), runner.output
    assert runner.cache["flakecast-store-5-1"] == {"flakecast.db": b"earlier\njob-token hook\n"}
    assert runner.written("summary") == ["job-token hook"]


@pytest.mark.parametrize("name", SCANS)
def test_scans_take_turns_and_may_look_up_pull_requests(name):
    settings = WORKFLOWS[name] | WORKFLOWS[name]["jobs"]["scan"]
    assert settings["concurrency"] == {"group": "flakecast", "cancel-in-progress": False}
    assert settings["permissions"]["pull-requests"] in ("read", "write")


@pytest.mark.parametrize("name", ["comment", "rerun"])
@pytest.mark.parametrize("site", [CLOUD, ENTERPRISE])
def test_a_finished_run_starts_a_scan_that_can_save(name, site, tmp_path, sites):
    runner = Runner(tmp_path, sites, site, event="workflow_run")
    assert play(runner, name), runner.output
    assert [request.json()["ref"] for request in sites.requests if request.path.endswith("/dispatches")] == ["main"]
    assert "workflow_dispatch" in WORKFLOWS[name][ON]
    assert WORKFLOWS[name]["jobs"]["start"]["permissions"] == {"actions": "write"}
    sites.script = [None, Response(403)]
    assert not play(runner, name)


@pytest.mark.parametrize("event, branch, error", [("workflow_run", "main", "cannot write to the Actions cache"),
                                                  ("workflow_dispatch", "topic", "on the default branch")])
def test_a_run_whose_store_would_be_lost_does_not_scan(event, branch, error, tmp_path, sites):
    sites.files, runner = on_scan("touch scanned"), Runner(tmp_path, sites, event=event, branch=branch)
    assert not runner.action({"store": "write", "args": "scan"})
    assert [error in line for line in runner.output.splitlines()] == [True]
    assert not (tmp_path / "scanned").exists() and runner.cache == {}


def test_a_store_that_was_not_saved_fails_the_run(tmp_path, sites):
    runner = Runner(tmp_path, sites)
    runner.refused = ("flakecast-store",)
    assert not play(runner, "rerun") and "::error::The store was not saved" in runner.output


@pytest.mark.parametrize("store, status, passes", [("write", 3, True), ("write", 2, False), ("read", 3, False),
                                                   ("read", 0, True), ("", 3, False)])
def test_a_scan_is_saved_whatever_its_status_and_only_then_may_be_partial(store, status, passes, tmp_path, sites):
    sites.files, runner = on_scan(f"exit {status}"), Runner(tmp_path, sites)
    assert runner.action({"store": store, "args": "scan"}) == passes
    assert ("flakecast-store-5-1" in runner.cache) == (store == "write")


def test_a_mark_needs_no_permission_to_open_pull_requests(tmp_path, sites):
    history, clone = History(tmp_path), tmp_path / "clone"
    history.minute = (datetime.now() - timedelta(days=2) - START) // timedelta(minutes=1)  # within the window
    history.push().job(**results(["test_total"], ["test_total"]))
    (tmp_path / "store.yaml").write_text("store: flakecast.db\n")
    run("scan", history.file, "--config", tmp_path / "store.yaml")
    call("git", "init", "--bare", tmp_path / "origin")
    call("git", "clone", tmp_path / "origin", clone)
    run("init", "--github", cwd=clone)
    sites.files = release_files("x86_64", f'exec {PROGRAM} "$@"')
    runner = Runner(clone, sites, event="workflow_dispatch")
    runner.cache["flakecast-store-4-1"] = {"flakecast.db": (tmp_path / "flakecast.db").read_bytes()}
    runner.context |= {"inputs.what": "total", "inputs.verdict": "flaky", "inputs.until": "14d"}

    assert play(runner, "mark"), runner.output
    assert "test_total" in call("git", "show", "mark-5-1:.github/flakecast-marks.yaml", cwd=tmp_path / "origin")
    assert "(https://github.com/example/shop/compare/main...mark-5-1?expand=1)" in runner.written("summary")[0]


@pytest.mark.parametrize("token, status, passes", [("a-token", 1, True), ("", 1, False), ("", 0, True)])
def test_the_gate_retries_and_records_unless_it_has_no_token(tmp_path, sites, token, status, passes):
    sites.files = release_files("x86_64", "printf '<%s>' \"$@\"")
    runner = Runner(tmp_path, sites, event="pull_request")
    runner.context |= {"vars.FLAKECAST_SERVER": "https://ci.example", "secrets.FLAKECAST_TOKEN": token,
                       "steps.tests.outputs.status": status}
    assert runner.play(*WORKFLOWS["gate"]["jobs"]["test"]["steps"][-2:]) == passes
    called = "<--retry><python -m pytest><--server><https://ci.example><--record><--allow-offline>"
    assert (called in runner.output) == bool(token)
