"""What people read: the text and the Markdown."""

import contextlib
import json
import os
import pty
import subprocess

import pytest
from harness import PROGRAM, run, write_records

RULES = """
alerts:
  - {id: grave, when: {step: grave}, group_by: job, severity: critical, title: '{job} is red', advice: Look at it.}
  - {id: mild, when: {step: mild}, group_by: job, title: '{job} is red'}
  - {id: minor, when: {step: minor}, group_by: job, severity: info, title: '{job} is red'}
"""


def red(job, step="grave", day=20, **more):
    return {"run_id": f"{day}", "job": job, "step": step, "outcome": "fail", "duration_s": 600,
            "finished_at": f"2026-03-{day:02}T10:00:00Z", **more}


@pytest.fixture
def inputs(tmp_path):
    """The arguments for some records, with the rules above as the only source of findings."""
    plugins = json.loads(run("plugins", "list", "--format", "json").stdout)
    detectors = {plugin["name"]: {"enabled": False} for plugin in plugins if plugin["kind"] == "detector"}
    (tmp_path / "rules.yaml").write_text(RULES)
    (tmp_path / "config.yaml").write_text(json.dumps({"rules": "rules.yaml", "detectors": detectors}))
    return lambda *records: [write_records(tmp_path / "history.jsonl", records), "--config", tmp_path / "config.yaml"]


def on_terminal(*arguments, env=(), slow_input=None):
    ours, theirs = pty.openpty()
    process = subprocess.Popen([PROGRAM, *arguments], stdin=subprocess.PIPE, stdout=theirs, stderr=theirs,
                               env={"TERM": "xterm", **dict(env)})
    os.close(theirs)
    shown = b""
    if slow_input:
        shown += os.read(ours, 4096)
    process.communicate(slow_input, timeout=60)
    with contextlib.suppress(OSError):  # the end of a terminal's output
        while chunk := os.read(ours, 4096):
            shown += chunk
    os.close(ours)
    return shown.decode()


def test_open_causes_come_first_and_worst_first(inputs):
    text = run("scan", *inputs(red("old", day=1), red("small", "minor"), red("some", "mild"), red("worst"))).stdout
    assert text.startswith("2 runs and 4 jobs, as of 2026-03-20 10:00 UTC.\n4 red jobs: ")
    order = ["Open (2)", "critical: worst", "warning: some", "Worth knowing (1)", "small is", "Resolved (1)", "old is"]
    assert sorted(order, key=text.index) == order


def test_an_open_finding_says_when_what_it_cost_and_what_to_do(inputs):
    text = run("scan", *inputs(red("build", day=18), red("build", url="https://example.com/20"))).stdout
    for row in ["Since      2026-03-18 10:00 (2 days ago), last seen 2026-03-20 10:00",
                "Cost       2 red jobs and 20 min of runner time",
                "Evidence   build in run 20 https://example.com/20",
                "Next       Look at it."]:
        assert f"\n  {row}\n" in text


def test_a_long_tail_is_folded_unless_all_is_asked_for(inputs):
    arguments = inputs(*[red(f"job{i}") for i in range(40)])
    assert "and 25 more (25 grave); --all shows them" in run("scan", *arguments).stdout
    assert run("scan", *arguments, "--all").stdout.count("Look at it.") == 40


@pytest.mark.parametrize("command", ["scan", "verdicts"])
def test_text_is_wrapped_by_columns(inputs, command):
    text = run(command, *inputs(red("漢字 " * 30 + "end")), env={"COLUMNS": "50"}).stdout
    assert 45 < max(len(line) + line.count("漢字") * 2 for line in text.splitlines()) <= 50


def test_colour_is_only_for_a_terminal_that_wants_it(inputs):
    arguments = inputs(red("build"))
    assert "\x1b[31mcritical" in on_terminal("scan", *arguments)
    assert "\x1b[31m" not in on_terminal("scan", *arguments, env={"NO_COLOR": "1"})
    assert "\x1b" not in run("scan", *arguments).stdout


def test_long_work_shows_progress_and_erases_it():
    shown = on_terminal("export", "-", slow_input=json.dumps(red("build")).encode())
    assert shown.startswith("\r\x1b[K[")
    assert "\r\x1b[K{" in shown


@pytest.mark.parametrize("command", ["scan", "verdicts"])
@pytest.mark.parametrize("form", ["text", "markdown", "json"])
def test_control_characters_never_reach_the_terminal(inputs, command, form):
    evil = "a\x1b[2J\x07\x9b\u202e\rb"
    text = run(command, *inputs(red(evil, run_id=evil, url="https://example.com/" + evil)), "--format", form).stdout
    assert "[2J" in text
    assert text.replace("\n", "").isprintable()


def test_names_stay_text_in_markdown(inputs):
    records = [red("<img src=x> [a](b) *c* `d` @team e_f", url="javascript:alert(1)"),
               red("1. build", url="https://example.com/a b)")]
    text = run("scan", *inputs(*records), "--format", "markdown").stdout
    assert r"### critical: \<img src=x\> \[a\](b) \*c\* \`d\` @&#8203;team e_f is red" in text
    assert r"- **Evidence**: 1\. build in [run 20](https://example.com/a%20b%29)" in text
    assert "javascript" not in text


def test_verdicts_are_grouped_by_run(inputs):
    lost = red("build", message="The hosted runner lost communication with the server.", attempt=2)
    lines = run("verdicts", *inputs(lost)).stdout.splitlines()
    assert lines[:2] == ["run 20, attempt 2 (2026-03-20 10:00)", "  infra      build"]
    assert "the runner lost contact with the server" in lines[2]
    assert lines[-1] == "1 red job: 1 infra."


def test_a_quiet_history_says_so(inputs):
    text = run("scan", *inputs({"run_id": "1", "job": "build", "outcome": "pass"})).stdout
    assert text == "1 run and 1 job, with no dates.\nNo job is red.\nNo findings.\n"
