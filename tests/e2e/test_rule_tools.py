"""`rules check` and `rules try`."""

import json

import pytest
from harness import run
from team import Team, at, job

LICENCE = {"id": "licence", "when": {"message": "^No licence"}, "cause": "infra", "weight": 1e4, "reason": "no licence"}


def write(path, **sections):
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(sections, indent=1))
    return path


def report(*arguments):
    return json.loads(run("rules", *arguments, "--format", "json").stdout)


def moves(trial):
    return [(change["after"]["run_id"], change["before"]["verdict"], change["after"]["verdict"])
            for change in trial["verdicts"]]


@pytest.fixture
def unlicensed(history):
    """Returns the run that failed."""
    history.calm()
    failed = history.pull().job("synth", "fail", message="No licence for synth")
    history.calm(3)
    return failed


def test_check_names_the_rules_that_no_test_expects(tmp_path):
    rules = write(tmp_path / "team.yaml",
                  classify=[LICENCE, {**LICENCE, "id": "other"}, {"id": "killed", "enabled": False}],
                  tests=[{"given": ["No licence"], "expect": ["licence"]}])
    assert report("check", rules) == {"rules": ["killed", "licence", "other"], "untested": ["other"], "tests": 1}
    assert "No mistake in 3 rules and 1 test." in run("rules", "check", rules).stdout


def test_check_passes_the_shipped_rules():
    checked = report("check")
    assert "killed" in checked["rules"] and checked["untested"] == []


@pytest.mark.parametrize("sections, mistake", [
    ({"classify": [{**LICENCE, "cause": "infro"}]}, 'team.yaml:8:13: unknown cause "infro"; the nearest is "infra"'),
    ({"tests": [{"given": ["x"], "expect": ["kiled"]}]}, 'unknown rule "kiled"; the nearest is "killed"'),
])
def test_check_finds_mistakes_in_rules_and_in_tests(tmp_path, sections, mistake):
    assert mistake in run("rules", "check", write(tmp_path / "team.yaml", **sections), status=2).stderr


def test_try_shows_the_verdicts_that_a_new_rule_changes(history, unlicensed, tmp_path):
    rules = write(tmp_path / "team.yaml", classify=[LICENCE, {**LICENCE, "id": "idle", "when": {"job": "none"}}])
    trial = report("try", rules, history.file)
    assert trial["rules"] == [{"id": "licence", "before": 0, "after": 1}, {"id": "idle", "before": 0, "after": 0}]
    [before] = history.causes(unlicensed)
    assert moves(trial) == [(unlicensed.id, before, "infra")]
    text = run("rules", "try", rules, history.file).stdout
    assert f"1 red job from {before} to infra" in text and "no licence" in text.lower()


def test_try_leaves_out_a_file_that_is_already_in_use(history, unlicensed, tmp_path):
    rules = write(tmp_path / "rules/team.yaml", classify=[LICENCE])
    assert len(moves(report("try", rules, history.file, "--rules", rules.parent))) == 1


def test_try_shows_what_switching_a_rule_off_does(history, unlicensed, tmp_path):
    in_use = write(tmp_path / "team.yaml", classify=[LICENCE])
    change = write(tmp_path / "change.yaml", classify=[{"id": "licence", "enabled": False}])
    trial = report("try", change, history.file, "--rules", in_use)
    assert trial["rules"] == [{"id": "licence", "before": 1, "after": 0}]
    assert moves(trial) == [(unlicensed.id, "infra", *history.causes(unlicensed))]


def test_try_shows_findings_from_the_store_and_changes_nothing(tmp_path):
    team = Team(tmp_path)
    team.add(job(1), job(1, "docs"), job(1, "pack"))
    team.scan(2)
    stored, heard = team.store.read_bytes(), team.heard()
    change = write(tmp_path / "change.yaml", alerts=[
        {"id": "red", "except": {"job": ["docs", "pack"]}, "severity": "critical"},
        {"id": "docs", "when": {"job": "docs"}, "title": "The docs ran"}])
    trial = report("try", change, "--config", team.file, "--now", at(2))
    assert {tuple((side, found["title"], found["severity"]) for side, found in pair.items())
            for pair in trial["findings"]} == {
        (("before", "build is red", "warning"), ("after", "build is red", "critical")),
        (("before", "docs is red", "warning"),), (("before", "pack is red", "warning"),),
        (("after", "The docs ran", "warning"),)}
    assert (team.store.read_bytes(), team.heard()) == (stored, heard)


def test_try_names_a_missing_file(history, unlicensed):
    assert "absent.yaml" in run("rules", "try", "absent.yaml", history.file, status=2).stderr
