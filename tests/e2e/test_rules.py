"""Users' rules, through `rules test` and `scan`."""

import json
import re

import pytest
from harness import ROOT, findings, run, write_records


@pytest.fixture
def rules(tmp_path):
    def write(text):
        (tmp_path / "team.yaml").write_text(text)
        return tmp_path / "team.yaml"
    return write


def results(*arguments, status=0):
    return json.loads(run("rules", "test", *arguments, "--format", "json", status=status).stdout)


def test_the_shipped_rules_pass_their_tests():
    assert results()["passed"] > 100


def test_every_shipped_rule_is_expected_by_a_test():
    for file in (ROOT / "rules").glob("*.yaml"):
        text = file.read_text()
        expected = set(re.findall(r"[\w-]+", " ".join(re.findall(r"(?:expect|symptom): (.*)", text))))
        assert set(re.findall(r"- id: (\S+)", text)) <= expected, file


def test_the_examples_in_the_docs_pass(tmp_path):
    for i, example in enumerate(re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/rules.md").read_text(), re.S)):
        (tmp_path / f"{i}.yaml").write_text(example)
    assert results(tmp_path)["passed"] >= 3


def test_thresholds_and_groups(rules):
    assert results(rules("""
alerts:
  - {id: wide, when: {job: w, outcome: fail}, group_by: labels.os, at_least: {distinct: {pr: 2}}, title: '{labels.os}'}
  - {id: often, when: {outcome: fail}, among: {job: o}, at_least: {rate: 0.5, count: 2}, title: '{count}/{total}'}
  - {id: stuck, when: {outcome: fail}, among: {job: s}, at_least: {streak: 2}, title: '{streak} in a row'}
  - {id: lost, when: {job: v, verdict: infra, confidence: {at_least: 0.9}}, title: '{clue}'}
  - {id: retried, when: {test_tries: F+P}, group_by: test, title: '{test}'}
tests:
  - given: [{job: w, pr: 1, labels: {os: mac}}, {job: w, pr: 2, labels: {os: mac}}]
    expect: [{id: wide, title: mac}]
  - given: [{job: w, pr: 1, labels: {os: mac}}, {job: w, pr: 1, labels: {os: mac}}, {job: w, pr: 2}, {job: w, pr: 3}]
    expect: []
  - {given: [{job: o, tries: PFPF}, {outcome: pass}], expect: [{id: often, title: 2/4}]}
  - {given: [{job: o, tries: PPFPPF}], expect: []}
  - {given: [{job: s, tries: FPFCFF}], expect: [{id: stuck, title: 3 in a row, status: open}]}
  - {given: [{job: s, tries: FFP}], expect: [{id: stuck, status: resolved}]}
  - given: [{job: v, message: The runner has received a shutdown signal.}]
    expect: [runner-shut-down, {id: lost, title: runner-shut-down}]
    verdicts: [infra]
  - {given: [{outcome: pass, tests: [{name: a, tries: FP}, {name: b, tries: P}]}], expect: [{id: retried, title: a}]}
""")) == {"passed": 8, "failed": []}


def test_a_sequence_alert_lists_its_reds_and_resolves_after_its_window(rules, tmp_path):
    path = rules("alerts: [{id: re-run, when: {sequence: F+P}, group_by: [job, pool], window: 2d, title: '{job}'}]")
    history = write_records(tmp_path / "history.jsonl", [
        {"run_id": "1", "attempt": attempt, "job": "pack", "pool": "big", "outcome": outcome,
         "finished_at": f"2026-03-01T1{attempt}:00:00Z"}
        for attempt, outcome in enumerate(["fail", "fail", "pass"], 1)])
    [finding] = findings(history, "--rules", path, kind="re_run")
    assert [record["attempt"] for record in finding["evidence"]] == [1, 2]
    assert finding["subject"] == {"job": "pack", "pools": ["big"], "repos": []}
    [later] = findings(history, "--rules", path, "--now", "2026-03-04", kind="re_run")
    assert (finding["status"], later["status"], later["id"]) == ("open", "resolved", finding["id"])


def test_shipped_rules_are_switched_off_changed_and_excepted_by_id(rules):
    assert results(rules("""
classify:
  - {id: killed, enabled: false}
  - {id: runner-shut-down, cause: broken}
  - {id: publishing-step, except: {job: preview}}
tests:
  - {each: [Process completed with exit code 137.], expect: []}
  - {each: [The runner has received a shutdown signal.], expect: [{id: runner-shut-down, cause: broken}]}
  - {each: [{step: Deploy, job: preview}, {step: Publish test results}], expect: []}
  - {each: [{step: Deploy, job: live}], expect: [publishing-step]}
""")) == {"passed": 5, "failed": []}


def test_failing_tests_say_what_happened(rules):
    path = rules("""tests:
  - {given: [{step: Build}], expect: [killed]}
  - {given: [{step: Checkout}], expect: []}
  - {given: [{step: Checkout}], expect: [{id: set-up-step, cause: flaky}]}
  - {given: [no luck], expect: [], generic: true}
  - {given: [{outcome: pass}], expect: [], verdicts: [flaky]}
""")
    failures = [test["failures"][0] for test in results(path, status=1)["failed"]]
    starts = ["expected killed, but it stayed quiet", "did not expect set-up-step",
              "expected set-up-step (cause: flaky), but got set-up-step (cause: infra",
              'expected "no luck" to be generic', "expected the verdicts [flaky], but got []"]
    assert [failure[:len(start)] for failure, start in zip(failures, starts, strict=True)] == starts
    text = run("rules", "test", path, status=1).stdout
    assert f"{path}:2:5" in text and text.endswith("5 of 5 tests failed.\n")


@pytest.mark.parametrize("text, at, message", [
    ("clasify: []", "clasify", 'the nearest is "classify"'),
    ("classify: [{id: a, when: {job: b}, cause: infar}]", "infar", 'unknown cause "infar"; the nearest is "infra"'),
    ("classify: [{id: a, when: {job: b}}]", "{id", 'the key "cause" is missing'),
    ("classify: [{id: a, when: {job: b}, cause: infra, weight: 0}]", "0", "more than 0"),
    ("classify: [{id: runner-lots, enabled: false}]", "runner", 'the nearest is "runner-lost"'),
    ("classify: [{id: killed}, {id: 'killed'}]", "'", "already in this file"),
    ("alerts: [{id: killed, when: {job: b}, title: c}]", "killed", "a rule of the other section"),
    ("alerts: [{id: a, when: {job: b}, title: '{cuont}'}]", "'", 'the nearest is "count"'),
    ("alerts: [{id: a, when: {job: b}, title: 'a { b'}]", "'", "a brace must enclose a name"),
    ("alerts: [{id: a, when: {job: b}, title: c, window: 14}]", "14", "must be a duration"),
    ("alerts: [{id: a, when: {job: b}, title: c, group_by: test}]", "test", "asks about tests"),
    ("alerts: [{id: a, when: {job: b}, title: c, group_by: verdict, at_least: {rate: 1}}]", "verdict", "a rate"),
    ("tests: [{given: [{tries: FX}], expect: []}]", "FX", "made of the letters"),
    ("tests: [{given: [a], expect: [kiled]}]", "kiled", 'the nearest is "killed"'),
    ("tests: [{given: [], expect: []}]", "{", "given no record"),
])
def test_a_mistake_is_reported_with_its_place(rules, text, at, message):
    error = run("rules", "test", rules("# team rules\n" + text), status=2).stderr
    assert f"team.yaml:2:{text.index(at) + 1}: " in error
    assert message in error
