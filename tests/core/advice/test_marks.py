import json
import random
import uuid

import harness
import pytest
from histories import TESTS, results, stamp

FLAKY, SLOW = TESTS[3], "events arrived out of order"


@pytest.fixture(autouse=True)
def marks(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path / "flakecast-marks.yaml"


def test_a_mark_on_a_run_overrules_its_failures_but_not_what_followed_them(history):
    run = history.calm().pull().job(platform="linux", **results([TESTS[9]]))
    run.job(platform="mac", outcome="cancelled", minutes=10.05)
    assert history.causes(run) == ["broken", "collateral"]
    done = harness.run("mark", run.id, history.file, "--as", "infra", "--note", "the proxy was down")
    assert "is marked as infra" in done.stdout
    for flags in ([], ["--blind"]):
        first, second = history.verdicts(run, *flags)
        assert (first["verdict"], first["confidence"], second["verdict"]) == ("infra", 1, "collateral")
        assert "the proxy was down" in first["reason"]
    done = harness.run("mark", run.id, "--as", "cancelled", "--job", "test (linux)")
    assert f"test (linux) in run {run.id} is marked as cancelled" in " ".join(done.stdout.split())
    assert history.causes(run)[0] == "cancelled"


def test_a_mark_on_one_test_does_not_excuse_another(history):
    run = history.calm().pull().tests([TESTS[9], TESTS[30]])
    harness.run("mark", "io_9", history.file, "--as", "flaky")
    verdict = history.verdicts(run)[0]
    assert verdict["verdict"] == "broken"
    assert {test["name"]: test["verdict"] for test in verdict["tests"]} == {TESTS[9]: "flaky", TESTS[30]: "broken"}


@pytest.mark.parametrize("marked", [0, 3, 150])
def test_a_mark_on_one_of_very_many_failing_tests_is_about_that_one_alone(history, marked):
    tests = [f"tests/test_many.py::test_{number:03}" for number in range(200)]
    for _ in range(30):
        history.push().job(**results(tests=tests))
    run = history.pull().job(**results(tests, tests))
    harness.run("mark", tests[marked], history.file, "--as", "flaky")
    for flags in ([], ["--blind"]):
        verdicts = history.verdicts(run, *flags)[0]["tests"]
        assert len(verdicts) == 200
        assert [test["name"] for test in verdicts if test["verdict"] == "flaky"] == [tests[marked]]


def test_other_failures_and_findings_learn_from_marks(history):
    runs = [history.calm(20).pull().job(platform="linux", **results({FLAKY: SLOW})) for _ in range(3)]
    assert history.causes(runs[1], "--blind") == ["unknown"]
    harness.run("mark", runs[0].id, "--as", "flaky")
    assert history.causes(runs[1], "--blind") == ["flaky"] and history.findings(kind="flaky_test")
    harness.run("mark", FLAKY, "--as", "broken")
    assert not history.findings(kind="flaky_test")


def test_a_marked_breakage_raises_no_alert(history, tmp_path):
    history.calm()
    for _ in range(3):
        history.push().tests([TESTS[9]])
    (tmp_path / "flakecast.yaml").write_text(json.dumps({
        "sources": [{"type": "records", "path": str(history.file)}],
        "sinks": {"log": {"type": "file", "path": "log"}}}))
    now = ["--now", stamp(history.minute + 30)]
    assert "Breakage" in json.dumps(harness.scan("--dry-run", *now)["alerts"])
    harness.run("mark", TESTS[9], "--as", "flaky")
    assert "Breakage" not in json.dumps(harness.scan(*now)["alerts"])


def test_a_date_alone_includes_its_day(history, marks):
    run = history.calm(10).pull().tests([TESTS[9]])
    harness.run("mark", TESTS[9], "--as", "flaky", "--until", "2026-01-04")
    assert set(history.causes(run)) == {"broken"}
    harness.run("mark", TESTS[9], "--as", "flaky", "--until", "2026-01-05")
    assert set(history.causes(run)) == {"flaky"}
    marks.write_text(f"marks: [{{test: '{TESTS[9]}', as: infra, until: 2026-01-05}}]")
    assert set(history.causes(run)) == {"infra"}


@pytest.mark.parametrize("old", ["", "marks: []\n", "# ours\r\nmarks:\r\n- {run: 1, as: infra}  # why",
                                 "\ufeffmarks:\n    - run: 1\n      as: infra\n# end\n"])
def test_the_file_keeps_what_people_wrote_and_any_name(history, marks, old):
    name = 'a: "b" #c\\d\n- e ${HOME} é'
    run = history.calm(10).pull().job(**results([name], [name]))
    marks.write_bytes(old.encode())
    harness.run("mark", name, "--as", "infra")
    assert marks.read_bytes().decode().startswith(old.replace(" []", ""))
    assert history.causes(run) == ["infra"]


def test_mistakes_name_their_place_and_change_nothing(history, marks):
    history.calm(3)
    assert "only a job can be upload" in harness.run("mark", "t", "--as", "upload", status=2).stderr
    assert "fits 10 tests" in harness.run("mark", "io_test", history.file, "--as", "flaky", status=2).stderr
    assert "no red" in harness.run("mark", "1", history.file, "--as", "flaky", status=2).stderr
    assert not marks.exists()
    marks.write_text("marks:\n  - {test: t, as: flakey}\n")
    error = harness.run("scan", history.file, status=2).stderr
    assert "flakecast-marks.yaml:2:19" in error and '"flaky"' in error
    marks.write_text("marks: [{test: t, as: flaky}]\n")
    assert "cannot be added" in harness.run("mark", "u", "--as", "flaky", status=2).stderr
    assert marks.read_text() == "marks: [{test: t, as: flaky}]\n"


def test_the_file_is_where_the_workflows_look_and_a_named_one_must_exist(history, tmp_path):
    harness.run("init", "--github")
    harness.run("mark", "t", "--as", "broken")
    assert (tmp_path / ".github/flakecast-marks.yaml").exists()
    done = harness.run("scan", history.calm(1).file, "--marks", "nope.yaml", status=2)
    assert "nope.yaml does not exist" in done.stderr


@pytest.mark.parametrize("without_id", [False, True])
def test_a_mark_covers_a_test_under_each_of_its_random_ids(history, marks, without_id):
    rng = random.Random(1)
    names = [f"test_job[{uuid.UUID(int=rng.getrandbits(128))}]" for _ in range(4)]
    for each in names:
        run = history.pull().job(**results([each, "test_other"], [each, "test_other"]))
    marks.write_text(f"marks: [{{test: '{'test_job[…]' if without_id else names[1]}', as: infra}}]")
    tests = history.verdicts(run, "--marks", marks)[0]["tests"]
    assert [test["name"] for test in tests if test["verdict"] == "infra" and test["confidence"] == 1] == [names[-1]]
