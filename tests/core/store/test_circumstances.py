"""The order of tests, steps, failing lines and a report's properties, from the input to the store and back."""

import random

import pytest
from harness import export, run, write_records
from stores import size_of, sql

NAMES = [f"suite/test_{number // 20}.py::test_case_{number}" for number in range(500)]


def job(number, names, day=1):
    return {"run_id": str(number), "job": "test", "outcome": "pass", "finished_at": f"2026-03-{day:02}T10:00:00Z",
            "tests": [{"name": name, "outcome": "pass", "duration_s": 0.5} for name in names]}


def test_all_of_them_come_back_from_the_store(tmp_path, store):
    record = {**job(1, ["c", "a"]), "attempt": 1, "outcome": "fail",
              "steps": [{"name": "Set up", "outcome": "pass", "duration_s": 4}, {"name": "Test", "outcome": "fail"}]}
    record["tests"].insert(1, {"name": "b", "outcome": "fail", "message": "no", "location": "b.py:3"})
    file = write_records(tmp_path / "one.jsonl", [record])
    for _ in range(2):
        run("ingest", file, "--db", store)
    assert export(file) == export("--db", store, "--now", "2026-03-02") == [record]


def test_shuffled_order_does_not_multiply_the_store(tmp_path):
    rng, sizes = random.Random(1), {}
    for name, order in [("fixed", lambda: NAMES), ("shuffled", lambda: rng.sample(NAMES, len(NAMES)))]:
        file = write_records(tmp_path / f"{name}.jsonl", [job(number, order()) for number in range(300)])
        run("ingest", file, "--db", tmp_path / f"{name}.db")
        sizes[name] = size_of(tmp_path / f"{name}.db")
    assert sql(tmp_path / "fixed.db", "SELECT count(*) FROM rosters") == [(2,)]
    assert sizes["shuffled"] < 1.5 * sizes["fixed"]


def test_retention_drops_an_order_and_keeps_the_roster_of_the_others(tmp_path, store):
    config = tmp_path / "flakecast.yaml"
    config.write_text(f'store: "{store}"\nwindow: 10d\nretention: 10d\n')
    for day, names in [(1, "bac"), (20, "cab"), (20, "cab")]:
        file = write_records(tmp_path / "new.jsonl", [job(day, names, day)])
        run("scan", file, "--config", config, "--now", f"2026-03-{day + 1:02}")
    record, = export("--config", config, "--now", "2026-03-21")
    assert [test["name"] for test in record["tests"]] == list("cab")
    assert sql(store, "SELECT count(*) FROM rosters") == [(2,)]


def exported(tmp_path, xml):
    (tmp_path / "report.xml").write_text(xml)
    record, = export(tmp_path / "report.xml")
    return record


@pytest.mark.parametrize("suite, properties, context", [
    ('hostname="mini" random_seed="41"', {}, {"host": "mini", "seed": "41"}),
    ("", {"RandomSeed": "9", "browser": "firefox", "api_token": "hunter2hunter2"},
     {"seed": "9", "property.browser": "firefox"}),
    ("", {"java.home": "/opt/jdk", "java.version": "17", "user.name": "ci", "tests.seed": "AB"},
     {"property.java.version": "17", "seed": "AB"}),
])
def test_a_report_s_host_seed_and_properties(tmp_path, suite, properties, context):
    listed = "".join(f'<property name="{name}" value="{value}"/>' for name, value in properties.items())
    xml = f'<testsuite {suite}><properties>{listed}</properties><testcase name="a"/></testsuite>'
    assert exported(tmp_path, xml)["context"] == context


@pytest.mark.parametrize("body, location", [
    ("def test_a():\n&gt;  assert 1 == 2\nE  assert 1 == 2\n\ntests/test_a.py:12: AssertionError",
     "tests/test_a.py:12"),
    ("/build/src/cart_test.cc:31\nExpected equality of these values:", "cart_test.cc:31"),
    ("    cart_test.go:18: got 2, want 3", "cart_test.go:18"),
    ("java.lang.AssertionError\n\tat org.junit.Assert.fail(Assert.java:87)\n\tat shop.Util.check(Util.java:5)\n"
     "\tat shop.CartTest.total(CartTest.java:40)", "CartTest.java:40"),
    ("Error: no\n    at x (/w/node_modules/expect/index.js:1:2)\n    at Object.y (/w/cart.test.js:7:15)",
     "cart.test.js:7"),
    ("example.com:443: connection refused", None),
    ("it went wrong", None),
])
def test_the_failing_line(tmp_path, body, location):
    case = f'<testcase classname="shop.CartTest" name="total"><failure>{body}</failure></testcase>'
    assert exported(tmp_path, f"<testsuite>{case}</testsuite>")["tests"][0].get("location") == location
