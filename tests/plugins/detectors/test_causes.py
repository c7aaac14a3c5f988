"""What sets the runs in which something flaked apart from those in which it passed."""

import json
import random
import re
import subprocess
import sys

import harness
import pytest
from histories import TESTS
from suites import GoogleTest

VICTIM, OTHER = TESTS[7], TESTS[23]

SHUFFLE = """
import os, random
def pytest_collection_modifyitems(items):
    random.Random(int(os.environ["SEED"])).shuffle(items)
"""
SUITE = """
import os, random, pytest
SETTINGS = {"currency": "EUR"}

@pytest.mark.parametrize("n", range(60))
def test_plain(n): pass

def test_sets_dollars(): SETTINGS["currency"] = "USD"

def test_price():
    assert SETTINGS["currency"] == "EUR"

def test_racy():
    if random.Random("racy" + os.environ["SEED"]).random() < 0.3:
        raise TimeoutError("timed out waiting for the worker")
"""


def test_the_polluter_is_named_from_40_shuffled_runs_of_pytest(tmp_path):
    (tmp_path / "conftest.py").write_text(SHUFFLE)
    (tmp_path / "test_shop.py").write_text(SUITE)
    for seed in range(40):
        subprocess.run([sys.executable, "-m", "pytest", "-q", f"--junitxml=reports/{seed:02}.xml"], cwd=tmp_path,
                       env={"SEED": str(seed), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}, capture_output=True)
    found = {finding["subject"]["test"]: finding for finding in harness.findings(tmp_path / "reports")}
    price, racy = found["test_shop.py::test_price"], found["test_shop.py::test_racy"]
    assert [(cause["cause"], cause["values"]) for cause in price["causes"]] == [
        ("order", ["test_shop.py::test_sets_dollars"])]
    assert "Have test_shop.py::test_sets_dollars undo" in price["advice"]
    assert "It fails at test_shop.py:11." in price["details"]
    assert "causes" not in racy and racy["symptom"] == "timeout" and "wait for that event" in racy["advice"]


@pytest.mark.parametrize("victims, named", [(20, True), (1001, False)])
def test_no_order_is_blamed_for_runs_in_which_over_a_thousand_tests_fail(history, victims, named):
    rng = random.Random(1)
    names = [f"test_{number}" for number in range(victims)]
    for _ in range(40):
        run = history.pull(gap=97)
        for attempt, fails in enumerate([True, False] if rng.random() < 0.4 else [False], 1):
            tests = [{"name": name, "outcome": "fail" if fails else "pass"} for name in names]
            tests.insert(0 if fails else victims, {"name": "polluter", "outcome": "pass"})
            run.job(outcome="fail" if fails else "pass", attempt=attempt,
                    tests=[*tests, {"name": "last", "outcome": "pass"}])
    found = history.findings(kind="flaky_test")
    assert found and any(cause["cause"] == "order" for each in found for cause in each.get("causes", [])) == named


def fill(history, draw, runs=150, gap=97):
    """`draw(rng)` gives whether VICTIM fails, and how the job differs. Each failure passes on a re-run."""
    rng = random.Random(1)
    for _ in range(runs):
        run = history.pull(gap=gap)
        for attempt in range(1, 20):
            fails, how = draw(rng, run)
            order, seconds, own = how.pop("order", TESTS), how.pop("seconds", 1), how.pop("own", 1)
            tests = [{"name": name, "outcome": "fail" if fails and name == VICTIM else "pass",
                      "message": "expected 3" if fails and name == VICTIM else None,
                      "duration_s": own if name == VICTIM else seconds * rng.uniform(0.9, 1.1)} for name in order]
            run.job(outcome="fail" if fails else "pass", attempt=attempt, tests=tests, **how)
            if not fails:
                break
    return history


def causes(history):
    finding, = history.findings(kind="flaky_test")
    return [(cause["cause"], *cause["values"]) for cause in finding.get("causes", [])]


def shuffled(rng):
    order = rng.sample(TESTS, len(TESTS))
    return order, order[:order.index(VICTIM)]


def polluted(rng, run):
    order, before = shuffled(rng)
    return OTHER in before and rng.random() < 0.6, {"order": order}


def polluted_twice(rng, run):
    order, before = shuffled(rng)
    return (OTHER in before or TESTS[1] in before) and rng.random() < 0.9, {"order": order}


def brittle(rng, run):
    order, before = shuffled(rng)
    return OTHER not in before, {"order": order}


def on_one_runner(rng, run):
    runner = rng.choice("abcd")
    return runner == "c" and rng.random() < 0.4, {"runner": runner}


def with_one(key, values):
    def draw(rng, run):
        value = rng.choice(values)
        return value == values[0] and rng.random() < 0.5, {"context": {key: value}}
    return draw


def under_load(rng, run):
    busy = rng.random() < 0.25
    return busy and rng.random() < 0.6, {"seconds": 2.5 if busy else 1}


def near_its_limit(rng, run):
    seconds = rng.gauss(26, 4)
    return seconds > 30, {"own": min(seconds, 30)}


def by_chance(rng, run):
    return rng.random() < 0.2, {"order": shuffled(rng)[0], "runner": rng.choice("abcd"), "seconds": rng.uniform(1, 3),
                                "context": {"seed": str(rng.random()), "image": rng.choice("xy")}}


def listed_failures_first(rng, run):
    fails = rng.random() < 0.2
    return fails, {"order": sorted(TESTS, key=lambda name: not fails or name != VICTIM)}


def listed_as_they_end(rng, run):
    fails = rng.random() < 0.2
    order = [name for name in TESTS if name != VICTIM]
    order.insert(9 if fails else 7, VICTIM)
    return fails, {"order": order, "own": 10 if fails else 1}


@pytest.mark.parametrize("draw, expected", [
    (polluted, [("order", OTHER)]),
    (brittle, [("missing_setup", OTHER)]),
    (on_one_runner, [("runner", "c")]),
    (with_one("image", ["2026.2", "2026.1"]), [("context", "2026.2")]),
    (with_one("seed", ["7", "1", "2", "3", "4"]), [("seed", "7")]),
    (with_one("host", ["mini", "big", "old"]), [("host", "mini")]),
    (under_load, [("slow_neighbours",)]),
    (near_its_limit, [("time_limit", "30 s")]),
    (by_chance, []),
    (listed_failures_first, []),
    (listed_as_they_end, []),
])
def test_the_cause_is_named_and_no_other(history, draw, expected):
    assert causes(fill(history, draw)) == expected


def test_two_polluters(history):
    assert sorted(causes(fill(history, polluted_twice))) == [("order", TESTS[1]), ("order", OTHER)]


def test_the_hour(history):
    def at_midnight(rng, run):
        return (run.created // 60 + 9) % 24 < 2 and rng.random() < 0.5, {}
    assert causes(fill(history, at_midnight, runs=400)) == [("hour", "00:00 and 02:00 UTC")]


def test_one_bad_afternoon_is_not_the_hour(history):
    def in_a_burst(rng, run):
        return rng.random() < (0.6 if 6000 < run.created < 6120 else 0.004), {}
    assert causes(fill(history, in_a_burst, runs=1200, gap=10)) == []


def test_a_new_image_at_the_onset_is_told_but_is_no_cause(history):
    def from_then_on(rng, run):
        new = run.created > 150 * 97
        return new and rng.random() < 0.3, {"context": {"image": "new" if new else "old"}}
    finding, = fill(history, from_then_on, runs=250).findings(kind="flaky_test")
    assert "At about that time image changed from old to new." in finding["details"]


def test_a_flaky_job_has_a_cause_and_a_step(history):
    rng = random.Random(1)
    for _ in range(200):
        run, image = history.pull(), rng.choice(["slim", "full"])
        if image == "slim" and rng.random() < 0.3:
            run.job(outcome="fail", step="Build", context={"image": image}).job(attempt=2, context={"image": "full"})
        else:
            run.job(context={"image": image})
    finding, = history.findings(kind="flaky_job")
    assert finding["causes"][0]["values"] == ["slim"] and "It fails in the step Build." in finding["details"]


@pytest.mark.parametrize("later, status", [
    (lambda rng: [VICTIM], "open"),
    (lambda rng: [VICTIM, *(name for name in TESTS if name != VICTIM)], "open"),
    (lambda rng: shuffled(rng)[0], "resolved"),
    (lambda rng: [name for name in TESTS if name != OTHER], "resolved"),
])
def test_only_passes_after_the_polluter_show_a_fix(history, later, status):
    fill(history, polluted, runs=60)
    fill(history, lambda rng, run: (False, {"order": later(rng)}), runs=100)
    finding, = history.findings(kind="flaky_test")
    assert finding["status"] == status
    if status == "open":
        assert any(detail.endswith("later passes without that cause show no fix.") for detail in finding["details"])


def test_passes_alone_show_no_fix_of_a_flake_with_no_known_cause(history):
    fill(history, lambda rng, run: (rng.random() < 0.3, {}), runs=60)
    fill(history, lambda rng, run: (False, {"order": [VICTIM]}), runs=100)
    finding, = history.findings(kind="flaky_test")
    assert finding["status"] == "open" and "Its 100 later passes among other tests" in str(finding["details"])


@pytest.mark.parametrize("message, symptom", [
    ("Failed: Timeout >30.0s", "timeout"),
    ("java.util.concurrent.TimeoutException: Waited 10 seconds", "timeout"),
    ("dial tcp 10.0.0.1:443: connection timed out", "network"),
    ("Error: listen EADDRINUSE: address already in use :::3000", "resource"),
    ("WARNING: DATA RACE", "race"),
    ("assert settings.timeout == 5", None),
])
def test_the_message_is_classified(history, message, symptom):
    finding, = history.calm().flake(VICTIM, message).findings(kind="flaky_test")
    assert finding.get("symptom") == symptom


def test_a_team_s_own_symptom_comes_first(history, tmp_path):
    rules = tmp_path / "own.yaml"
    rules.write_text("symptoms:\n- {id: grid, when: {message: Selenium}, reason: a full grid, advice: Ask for nodes.}")
    finding, = history.calm().flake(VICTIM, "Selenium timed out").findings("--rules", rules, kind="flaky_test")
    assert (finding["symptom"], finding["advice"]) == ("grid", "Ask for nodes.")


def with_detector(history, *lines):
    config = history.folder / "flakecast.yaml"
    command = ["printf", "%s\\n", *map(json.dumps, lines)]
    config.write_text(json.dumps({"detectors": {"own": {"type": "exec", "command": command}}}))
    return "--config", config


def test_a_plugin_adds_a_cause_to_another_s_finding(history):
    history.calm().flake(VICTIM).flake(OTHER)
    config = with_detector(history, {"cause": "gpu", "test": VICTIM, "text": "It needs the GPU.", "advice": "Lock it."},
                           {"cause": "gpu", "test": "no such test", "text": "It needs the GPU."})
    assert len(history.findings(*config)) == 2
    finding, = history.findings(*config, "--detector", "own")
    assert (finding["subject"]["test"], finding["detector"], finding["advice"]) == (VICTIM, "flaky_test", "Lock it.")
    assert finding["causes"][0]["detector"] == "own" and finding["details"][1] == "It needs the GPU."


def test_an_invalid_cause_is_reported(history):
    problem, = harness.scan(history.calm().file, *with_detector(history, {"cause": "gpu", "text": "It does."}),
                            status=3)["summary"]["problems"]
    assert 'line 1 from printf is an invalid cause: a cause needs either a "test" or a "job"' in problem["reason"]


def test_one_detector_alone_stores_nothing(history, tmp_path):
    history.calm().flake(VICTIM)
    flags = "--db", tmp_path / "store.db", "--now", "2026-01-08"
    assert [finding["kind"] for finding in history.findings(*flags, "--detector", "flaky_test")] == ["flaky_test"]
    assert history.findings(*flags, "--detector", "slowdown") == [] and not (tmp_path / "store.db").exists()
    assert 'the nearest is "slowdown"' in harness.run("scan", history.file, "--detector", "slowdwn", status=2).stderr


def test_the_polluter_is_named_from_40_shuffled_runs_of_googletest(tmp_path):
    suite = GoogleTest(tmp_path)
    for seed in range(1, 41):
        command = [*suite.reporting_to(f"reports/{seed:02}.xml"), "--gtest_shuffle", f"--gtest_random_seed={seed}"]
        ran = subprocess.run(command, cwd=tmp_path, env={"POLLUTERS": "77"}, capture_output=True, text=True).stdout
    last, = harness.export(tmp_path / "reports/40.xml")
    assert [test["name"] for test in last["tests"]] == re.findall(r"\[ RUN +\] (\S+)", ran)
    finding, = harness.findings(tmp_path / "reports", kind="flaky_test")
    cause, = finding["causes"]
    assert sorted(cause["values"]) == [suite.name(number) for number in range(50, 100)]  # suites move as wholes
