import json
import os
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import harness
import pytest
from suites import GoogleTest, Pytest, faults


@pytest.fixture(params=[Pytest, GoogleTest])
def suite(request, tmp_path):
    return request.param(tmp_path)


@pytest.fixture
def gtest(tmp_path):
    return GoogleTest(tmp_path)


def hunt(suite, *flags, status=0, test=None, **switches):
    done = harness.run("hunt", test or suite.victim, "--format", "json", *flags, "--", *suite.command, status=status,
                       cwd=suite.folder, env=faults(**switches))
    return done.stderr if status == 2 else json.loads(done.stdout)


def fails(suite, command, **switches):
    env = {**os.environ, **faults(**switches)}
    return subprocess.run(command, cwd=suite.folder, env=env, capture_output=True).returncode == 1


def test_the_one_polluter_among_500_is_found_in_25_runs(suite):
    found = hunt(suite, polluters=411)  # it usually runs after the victim
    assert (found["diagnosis"], found["others"], found["notes"]) == ("polluted", [suite.name(411)], [])
    assert found["runs"] == (suite.folder / "draws").stat().st_size <= 25
    assert found["conditions"]["alone"]["failures"] == 0 and "the cache is stale" in found["message"]
    assert fails(suite, found["command"], polluters=411) and "cases" not in found["command"]


def test_wherever_the_polluter_is(gtest):
    for polluter in range(3, 500, 62):
        found = hunt(gtest, polluters=polluter)
        assert found["others"] == [gtest.name(polluter)] and found["runs"] <= 25


def test_a_racy_test_is_called_racy(suite):
    found = hunt(suite, "--runs", 4, rate=0.5, seed=1)
    assert found["diagnosis"] == "racy" and not found["others"] and found["conditions"]["alone"]["runs"] == 4
    assert fails(suite, found["command"], rate=1) and suite.victim in found["command"][-1]


def test_chance_is_not_blamed_on_other_tests(gtest):
    found = [hunt(gtest, "--only", "alone,order,shuffled", rate=0.3, seed=seed)["diagnosis"] for seed in range(12)]
    assert found == ["racy"] * 12


def test_a_rare_race_is_not_blamed_on_other_tests(gtest):
    assert not any(hunt(gtest, "--only", "alone,order,shuffled", rate=0.1, seed=seed)["others"] for seed in range(8))


@pytest.mark.parametrize("switches, diagnosis, others", [
    ({"polluters": "20 130"}, "polluted", [20, 130]),
    ({"polluters": 20, "crash": 1}, "polluted", [20]),
    ({"needs": 77}, "dependent", [77]),
    ({"busy": 1}, "load", []),
    ({"rate": 1}, "broken", []),
    ({}, "not_reproduced", []),
])
def test_other_findings(gtest, switches, diagnosis, others):
    found = hunt(gtest, "--runs", 5, **switches)
    assert (found["diagnosis"], found["others"]) == (diagnosis, list(map(gtest.name, others)))
    assert ("command" in found) == bool(switches)


def test_a_plugin_cannot_change_the_order_and_the_printed_command_is_checked(tmp_path):
    suite = Pytest(tmp_path)
    (tmp_path / "conftest.py").write_text(
        "import pytest\n@pytest.hookimpl(hookwrapper=True)\ndef pytest_collection_modifyitems(items):\n"
        "    yield\n    items.sort(key=lambda item: item.name)\n")
    found = hunt(suite, "--after", suite.name(411), polluters=411)
    assert found["others"] == [suite.name(411)] and "did not fail as it is printed" in found["notes"][0]


def test_the_failing_order_comes_from_a_report(tmp_path):
    suite = Pytest(tmp_path)
    order = [suite.name(number) for number in (499, 411, 250, 3)]
    assert fails(suite, [*suite.command[:-1], *order, "--junitxml=red.xml"], polluters=411)
    found = hunt(suite, "--from", "red.xml", "--only", "order", test="test_250", polluters=411)
    assert (found["test"], found["others"]) == (suite.victim, [suite.name(411)])
    assert found["conditions"]["order"] == {"runs": 1, "failures": 1}


def test_the_seed_comes_from_a_report_a_flag_or_the_command(gtest):
    shuffles = (["--gtest_shuffle", f"--gtest_random_seed={seed}"] for seed in range(1, 99))
    shuffle = next(flags for flags in shuffles if fails(gtest, gtest.reporting_to("red.xml") + flags, polluters=411))
    for flags, more in (["--from", "red.xml"], []), (["--seed", shuffle[1].partition("=")[2]], []), ([], shuffle):
        gtest.command += more
        found = hunt(gtest, "--only", "order", *flags, polluters=411)
        assert found["others"] == [gtest.name(411)] and found["command"][-2:] == shuffle


def test_a_proof_takes_as_many_passes_as_the_old_rate_asks_for(gtest):
    proof = hunt(gtest, "--prove", "--rate", 0.2, "--only", "alone,shuffled")
    assert (proof["diagnosis"], proof["passes_needed"], proof["runs"]) == ("proven", 14, 28)
    assert hunt(gtest, "--prove", "--rate", 0.2, status=1, polluters=411)["diagnosis"] == "still_fails"
    unfinished = hunt(gtest, "--prove", "--rate", 1e-6, "--budget", "1s", status=1)
    assert unfinished["diagnosis"] == "unproven" and unfinished["out_of_time"]


def test_the_old_rate_comes_from_the_store(gtest, history):
    for index, run in enumerate(history.runs(40)):
        outcome = "pass" if index % 4 else "fail"
        run.job(outcome=outcome, tests=[{"name": gtest.victim, "outcome": outcome}])
    (gtest.folder / "flakecast.yaml").write_text("{store: ci.db, window: 36500d}")
    harness.run("ingest", history.file, cwd=gtest.folder)
    proof = hunt(gtest, "--prove", "--only", "alone", test="Case250")
    assert proof["diagnosis"] == "proven" and 0.1 < proof["old_rate"] < 0.25


def is_alive(pid):
    return Path(f"/proc/{pid}").exists()


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interruption_leaves_nothing_behind(suite, stop):
    scratch, pids = suite.folder / "scratch", suite.folder / "pids"
    scratch.mkdir()
    process = subprocess.Popen([harness.PROGRAM, "hunt", suite.victim, "--format", "json", "--", *suite.command],
                               cwd=suite.folder, env={**os.environ, **faults(hang=600, tmpdir=scratch)},
                               stdout=subprocess.PIPE, preexec_fn=lambda: signal.signal(stop, signal.SIG_DFL))
    while not (pids.exists() and pids.read_text().endswith("\n")):
        assert process.poll() is None
        time.sleep(0.02)
    assert all(map(is_alive, pids.read_text().split()))
    process.send_signal(stop)
    assert json.loads(process.communicate(timeout=60)[0])["interrupted"] and process.returncode == -stop
    assert not any(map(is_alive, pids.read_text().split())) and not list(scratch.iterdir())


@pytest.mark.parametrize("seconds, diagnosis", [(0, "not_reproduced"), (600, "broken")])
def test_nor_does_a_run_that_ends_or_hangs(gtest, seconds, diagnosis):
    found = hunt(gtest, "--only", "alone", "--runs", 1, "--timeout", "1s", hang=seconds)
    assert found["diagnosis"] == diagnosis and not any(map(is_alive, (gtest.folder / "pids").read_text().split()))


TAP_RUNNER = """
import sys
names = sys.argv[1:] or ["a", "$(touch hit); {report}", "b", "it's [a,b]", "c"]
print(f"TAP version 13\\n1..{len(names)}")
for place, name in enumerate(names):
    print("not ok" if "[" in name and "$" in "".join(names[:place]) else "ok", place + 1, "-", name)
"""


@pytest.mark.parametrize("form", ["text", "markdown"])
def test_a_template_takes_names_as_text(tmp_path, form):
    (tmp_path / "tap.py").write_text(TAP_RUNNER)
    command = [sys.executable, "-S", "tap.py"]
    page = harness.run("hunt", "it's [a,b]", "--format", form, "--", *command, "{tests}", cwd=tmp_path).stdout
    assert shlex.split(page.splitlines()[-1]) == [*command, "$(touch hit); {report}", "it's [a,b]"]
    assert "Polluted" in page and not (tmp_path / "hit").exists()


def test_a_template_s_other_placeholders(gtest):
    gtest.command += ["--gtest_filter={tests::}", "--gtest_output=xml:{report}"]
    assert hunt(gtest, "--after", gtest.name(20), polluters=20)["command"][1:] == [
        f"--gtest_filter={gtest.name(20)}:{gtest.victim}", "--gtest_output=xml:report.xml"]


@pytest.mark.parametrize("arguments, error", [
    (["t"], "after --"),
    (["t", "--", "true"], "--for"),
    (["t", "--", "true", "{report}"], "no place for the tests"),
    (["t", "--", "./absent", "{tests}"], "cannot be started"),
    (["t", "--", "false", "{tests}"], "no report was written, and the command exited with status 1"),
    (["t", "--seed", "3", "--", "pytest"], "--seed is for GoogleTest"),
    (["t", "--prove", "--", "pytest"], "needs the old rate"),
    (["t", "--budget", "soon", "--", "pytest"], "expected a duration"),
])
def test_mistakes_are_named(tmp_path, arguments, error):
    assert error in harness.run("hunt", *arguments, status=2, cwd=tmp_path).stderr


def test_a_test_that_is_not_there_is_an_error(suite):
    assert "has no test of that name" in hunt(suite, test=suite.victim[:-1], status=2)


def small_suite(folder, source):
    (folder / "test_small.py").write_text(source)
    return SimpleNamespace(folder=folder, victim="test_small.py::test_clean",
                           command=[sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider"])


def test_a_file_that_is_left_behind_blames_no_test(tmp_path):
    suite = small_suite(tmp_path, "import os\ndef test_a(): pass\ndef test_writes(): open('cache', 'w').close()\n"
                                  "def test_clean(): assert not os.path.exists('cache')\n")
    found = hunt(suite, "--runs", 8, "--only", "alone,order")
    assert (found["diagnosis"], found["others"]) == ("left_over", [])


def test_nothing_is_proven_unless_the_order_ran(tmp_path):
    suite = small_suite(tmp_path, "def test_a(): pass\ndef test_clean(): pass\n")
    assert "test_a did not run before the test" in hunt(suite, "--after", "test_a", "--only", "order", "--prove",
                                                        "--rate", 0.6, status=2)


def test_a_collection_error_is_told(tmp_path):
    suite = small_suite(tmp_path, "def test_clean(): pass\n")
    (tmp_path / "test_other.py").write_text("import nosuch\n")
    assert "test_other" in hunt(suite, status=2)
