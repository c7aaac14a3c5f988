"""`flakecast mcp`, with the protocol's own client."""

import json
import os
import subprocess

import harness
import pytest
from histories import TESTS
from service import serving
from team import Team

NOW = "2026-01-08T00:00:00Z"
TOKEN = "a-token-for-the-mcp-test"
LOG = "collecting\nFAILED tests/test_a.py::test_b - assert 1 == 2\n"


def ask(flags, calls):
    done = subprocess.run(["node", harness.ROOT / "tests/support/mcp_client.js", harness.PROGRAM, "mcp", *flags],
                          input=json.dumps(calls), capture_output=True, text=True, timeout=120,
                          env={**os.environ, "FLAKECAST_TOKEN": TOKEN})
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.fixture(params=["file", "store", "server"])
def flags(request, history, tmp_path):
    file = history.calm().flake(TESTS[0], "timed out").file
    team = Team(tmp_path, rules=(), serve={"token": TOKEN})
    harness.run("ingest", file, "--config", team.file)
    if request.param == "server":
        with serving(team, "--now", NOW) as url:
            yield ["--server", url]
    else:
        yield [file] if request.param == "file" else ["--config", team.file, "--now", NOW]


def test_every_tool_is_listed_and_answers(flags, history, tmp_path):
    (tmp_path / "job.log").write_text(LOG)
    red = next(record["run_id"] for record in history.records if record["outcome"] == "fail")
    calls = [("is_this_red_mine", {"run": red}, "timed out"),
             ("why_does_this_test_flake", {"test": "io_0"}, "a time-out"),
             ("what_is_open", {"format": "json"}, '"flaky_test"'),
             ("triage_log", {"text": LOG}, "assert 1 == 2"),
             ("triage_log", {"path": str(tmp_path / "job.log")}, "assert 1 == 2")]
    wrong = [("is_this_red_mine", {"run": "run:0"}, 'the history has no run "0"'),
             ("triage_log", {"path": "-"}, "file")]
    answer = ask(flags, [{"name": name, "arguments": arguments} for name, arguments, _ in calls + wrong])
    assert {tool["name"] for tool in answer["tools"]} == {name for name, _, _ in calls}
    assert all(tool["annotations"]["readOnlyHint"] for tool in answer["tools"])
    for each, result in zip(calls + wrong, answer["results"], strict=True):
        assert result["isError"] == (each in wrong) and each[2] in result["content"][0]["text"].replace("\\", "")


def test_a_bad_message_gets_an_error_and_the_next_an_answer(history):
    lines = ["{", "[]", '{"jsonrpc": "2.0", "method": "notifications/initialized"}', '{"id": 1, "method": "nothing"}',
             '{"id": 2, "method": "tools/call", "params": 3}', '{"id": 3, "method": "ping"}']
    replies = map(json.loads, harness.run("mcp", history.calm(1).file, stdin="\n".join(lines)).stdout.splitlines())
    assert [(reply["id"], reply.get("error", {}).get("code")) for reply in replies] == [
        (None, -32700), (None, -32600), (1, -32601), (2, -32602), (3, None)]
