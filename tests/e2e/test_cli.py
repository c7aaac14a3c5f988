"""Commands, shared options, the config and the exit statuses."""

import json
import subprocess

import pytest
from harness import PROGRAM, export, run, scan, verdicts, write_records

LOST = "The hosted runner lost communication with the server."


@pytest.fixture
def history(tmp_path):
    return write_records(tmp_path / "history.jsonl", [
        {"repo": "example/shop", "run_id": str(day), "commit": f"c{day}", "job": "build", "outcome": "pass",
         "finished_at": f"2026-03-0{day}T10:00:00Z", **({"outcome": "fail", "message": LOST} if day in (2, 5) else {})}
        for day in range(1, 6)])


def alert(tmp_path, name, severity, window="7d"):
    path = tmp_path / f"{name}.yaml"
    path.write_text(f"alerts: [{{id: {name}, when: {{outcome: fail}}, severity: {severity}, window: {window}, "
                    "title: Red}]")
    return path


@pytest.mark.parametrize("arguments, message", [
    (["scna"], 'unknown command "scna"; the nearest is "scan"'),
    (["rules", "tset"], 'the nearest is "test"'),
    (["scan", "--format", "xml"], "--format"),
    (["scan", "--frobnicate"], "--frobnicate"),
    (["scan"], "there is nothing to read"),
    (["scan", "absent.jsonl"], "absent.jsonl"),
    (["scan", "--config", "absent.yaml"], "absent.yaml: it cannot be read"),
    (["scan", "--config", "."], ".: it cannot be read"),
    (["scan", "x", "--since", "soon"], "--since: "),
    (["scan", "x", "--since", "2026-03-02", "--now", "2026-03-01"], "--since is later than --now"),
    (["scan", "--\x1b[2J"], r"--\x1b[2J"),
    ([], "Usage"),
])
def test_when_nothing_can_be_done(tmp_path, arguments, message):
    done = run(*arguments, status=2, cwd=tmp_path)
    assert message in done.stderr
    assert done.stdout == ""


def test_help_and_version():
    assert "--blind" in run("verdicts", "--help").stdout
    assert run("--version").stdout.startswith("flakecast ")


def test_the_summary(history, tmp_path):
    summary = scan(history, cwd=tmp_path)["summary"]
    assert (summary["runs"], summary["jobs"], summary["as_of"]) == (5, 5, "2026-03-05T10:00:00Z")
    assert summary["verdicts"]["infra"] == sum(summary["verdicts"].values()) == 2


def test_a_broken_line_is_a_problem_and_the_rest_is_read(history):
    history.write_text(history.read_text() + "{broken\n")
    summary = scan(history, status=3)["summary"]
    assert summary["jobs"] == 5
    assert [(problem["file"], problem["line"]) for problem in summary["problems"]] == [(str(history), 6)]
    assert f"{history}:6: " in run("export", history, status=3).stderr


def test_since_and_now_bound_the_history(history):
    def runs(*arguments):
        return [record["run_id"] for record in export(history, *arguments)]

    assert runs("--since", "2026-03-04") == ["4", "5"]
    assert runs("--now", "2026-03-04T12:00:00Z", "--since", "2d") == ["3", "4"]


def test_fail_on_counts_open_findings_that_are_grave_enough(history, tmp_path):
    def report(severity, limit, *more, status):
        return scan(history, "--rules", alert(tmp_path, "red", severity), "--fail-on", limit, *more, status=status)

    report("critical", "warning", status=1)
    report("warning", "critical", status=0)
    report("critical", "critical", "--now", "2026-04-01", status=0)


def test_a_verdict_joins_its_gravest_finding_unless_blind(history, tmp_path):
    rules = ["--rules", alert(tmp_path, "mild", "info"), "--rules", alert(tmp_path, "grave", "critical", "1d")]
    [grave] = [f for f in scan(history, *rules)["findings"] if f["kind"] == "grave" and f["status"] == "resolved"]
    [line] = verdicts(history, *rules, "--run", "2")
    assert (line["run_id"], line["attempt"], line["clue"], line["finding"]) == ("2", 1, "runner-lost", grave["id"])
    assert ["finding" in line for line in verdicts(history, *rules, "--blind")] == [False, False]


def test_a_run_that_is_green_or_absent(history):
    assert verdicts(history, "--run", "1") == []
    assert 'no run "99"' in run("verdicts", history, "--run", "99", status=2).stderr


def test_paths_in_the_config_are_relative_to_it(history, tmp_path):
    alert(tmp_path, "red", "info")
    config = tmp_path / "flakecast.yaml"
    config.write_text("sources: [{type: records, path: history.jsonl}]\nrules: red.yaml\n")
    report = scan("--config", config, cwd="/")
    assert "red" in [finding["kind"] for finding in report["findings"]]
    assert scan(cwd=tmp_path) == report


def test_the_default_config_is_read_only_without_inputs(history, tmp_path):
    (tmp_path / "flakecast.yaml").write_text("trunk: main\nsorces: []\n")
    assert scan(history, cwd=tmp_path)["summary"]["jobs"] == 5
    error = run("scan", cwd=tmp_path, status=2).stderr
    assert 'flakecast.yaml:2:1: unknown key "sorces"; the nearest is "sources"' in error


def test_export_keeps_every_field():
    texts = "repo workflow run_id job job_id event branch base_branch commit base_commit tree pool runner component " \
            "actor step message url"
    record = {
        **{key: f'{key} "é\\\n😀.' for key in texts.split()},
        **{key: f"2026-03-02T10:0{i}:00Z"
           for i, key in enumerate(["run_created_at", "queued_at", "started_at", "finished_at"])},
        "attempt": 2, "pr": 7, "run_number": 9, "duration_s": 61.5, "outcome": "fail", "run_outcome": "pass",
        "publishes": True, "labels": {"os": "mac", "python": "3.12"}, "context": {"builder": "1f2e"},
        "tests": [{"name": "a", "outcome": "fail", "duration_s": 0.1, "message": "reset", "file": "a.py"},
                  {"name": "a", "outcome": "pass", "duration_s": 0.2, "file": "a.py"},
                  {"name": "b", "variant": "1", "outcome": "pass", "duration_s": 1.25},
                  {"name": "b", "variant": "2", "outcome": "skip"},
                  {"name": "c", "outcome": "pass"}]}
    assert export("-", stdin=json.dumps(record)) == [record]


def test_output_that_cannot_be_written_is_an_error(history):
    with open("/dev/full", "w") as full:
        done = subprocess.run([PROGRAM, "export", history], stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 2
    assert "cannot be written" in done.stderr
