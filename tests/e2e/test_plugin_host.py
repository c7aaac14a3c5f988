"""Each fault of a plugin is reported by name, and the scan goes on without it."""

import json
import shutil

import pytest
from harness import BUILD, run, scan, verdicts, write_records

PLUGINS = BUILD / "test_plugins"


@pytest.fixture
def history(tmp_path):
    return write_records(tmp_path / "history.jsonl", [
        {"run_id": str(day), "commit": f"c{day}", "job": "watched", "outcome": outcome,
         "finished_at": f"2026-03-0{day}T10:00:00Z"}
        for day, outcome in enumerate(["pass", "fail", "pass", "fail", "pass"], 1)])


def configure(tmp_path, detectors):
    config = tmp_path / "config.yaml"
    config.write_text(f"plugin_dirs: ['{PLUGINS / 'probes'}']\ndetectors: {detectors}\n")
    return config


def only_problem(history, *args):
    """Also checks that a healthy plugin still got to report."""
    report = scan(history, "--plugin-dir", PLUGINS / "plain_c", *args, status=3)
    assert [finding["kind"] for finding in report["findings"]].count("newest_red") == 1
    [problem] = report["summary"]["problems"]
    return problem


def test_a_plugin_in_plain_c_reports_a_finding(history):
    [finding] = [f for f in scan(history, "--plugin-dir", PLUGINS / "plain_c")["findings"] if f["kind"] == "newest_red"]
    assert finding["detector"] == "newest_red"
    assert [record["run_id"] for record in finding["evidence"]] == ["4"]


def test_a_missing_plugin(history, tmp_path):
    problem = only_problem(history, "--config", configure(tmp_path, "{witnes: {}}"))
    assert problem["plugin"] == "witnes"
    assert 'the nearest is "witness"' in problem["reason"]


def test_a_missing_folder(history, tmp_path):
    assert only_problem(history, "--plugin-dir", tmp_path / "absent")["file"] == str(tmp_path / "absent")


def test_another_abi_version(history):
    problem = only_problem(history, "--plugin-dir", PLUGINS / "future_abi")
    assert problem["plugin"] == "future_abi"
    assert "built for plugin ABI 2.2, and this flakecast has 1.2" in problem["reason"]


def test_a_file_that_is_no_library(history, tmp_path):
    (tmp_path / "notes.so").write_text("not a library")
    problem = only_problem(history, "--plugin-dir", tmp_path)
    assert problem["plugin"] == "notes"
    assert "cannot be loaded" in problem["reason"]


def test_a_duplicate_name(history, tmp_path):
    shutil.copy(PLUGINS / "plain_c/plain_c.so", tmp_path / "copy.so")
    problem = only_problem(history, "--plugin-dir", tmp_path)
    assert problem["plugin"] == "newest_red"
    assert "already loaded" in problem["reason"]


@pytest.mark.parametrize("fault, reason", [
    ("throw_at_start", "cannot start"),
    ("throw", "lost"),
    ("throw_number", "threw"),
    ("negative_weight", "no positive number"),
    ("no_title", 'invalid finding: it has no "title"'),
    ("no_such_record", "record 5, which does not exist"),
])
def test_a_plugin_that_fails(history, tmp_path, fault, reason):
    problem = only_problem(history, "--config", configure(tmp_path, f"{{faulty: {{fault: {fault}}}}}"))
    assert problem["plugin"] == "faulty"
    assert reason in problem["reason"]


def test_what_a_plugin_throws_is_safe_for_a_terminal(history, tmp_path):
    done = run("scan", history, "--config", configure(tmp_path, "{faulty: {fault: throw}}"), status=3)
    assert r"plugin faulty: lost \x1b[31mcount" in done.stderr
    assert "\x1b" not in done.stdout + done.stderr


def test_a_disabled_plugin_does_not_run(history, tmp_path):
    config = configure(tmp_path, "{faulty: {fault: throw, enabled: false}}")
    assert scan(history, "--config", config)["summary"]["problems"] == []


def test_a_wrong_option_is_a_config_error(history, tmp_path):
    done = run("scan", history, "--config", configure(tmp_path, "{faulty: {falt: throw}}"), status=2)
    assert 'config.yaml:2:22: unknown option "falt"; the nearest is "fault" (plugin faulty)' in done.stderr
    assert done.stdout == ""


@pytest.mark.parametrize("vantage", [[], ["--blind"]])
def test_a_clue_sees_only_the_past(history, vantage):
    first, second = verdicts(history, "--plugin-dir", PLUGINS / "probes", *vantage)
    assert (first["verdict"], first["clue"]) == ("upload", "witness")
    assert "it saw 2 records" in first["reason"]
    assert "it saw 4 records" in second["reason"]


def test_plugins_list_shows_options():
    arguments = ["plugins", "list", "--plugin-dir", PLUGINS / "probes"]
    plugins = {plugin["name"]: plugin for plugin in json.loads(run(*arguments, "--format", "json").stdout)}
    assert plugins["records"]["kind"] == "source"
    assert plugins["faulty"]["options"][0]["default"] == "none"
    assert "fault (text, default none): What to do wrong" in run(*arguments).stdout


def test_nothing_is_loaded_from_the_working_directory_or_an_input(history, tmp_path):
    for folder in (".", "plugins", "lib/flakecast/plugins"):
        shutil.copytree(PLUGINS / "plain_c", tmp_path / folder, dirs_exist_ok=True)
    (tmp_path / "flakecast.yaml").write_text("plugin_dirs: [.]")
    for source in (".", history.name):
        assert "newest_red" not in [finding["kind"] for finding in scan(source, cwd=tmp_path)["findings"]]
    assert "newest_red" in [finding["kind"] for finding in scan(".", "--plugin-dir", ".", cwd=tmp_path)["findings"]]


@pytest.mark.parametrize("kind, name, reason", [
    ("detector", "My Plugin", "will not do as a name"),
    ("detector", "test", "CMake keeps the name"),
    ("detector", "slowdown", 'there is already a detector named "slowdown"'),
    ("sink", "taken", "already exists, so nothing was written"),
    ("filter", "mine", "filter not in {detector,source,sink}"),
])
def test_plugins_new_refuses(tmp_path, kind, name, reason):
    (tmp_path / "taken").mkdir()
    (tmp_path / "taken/plugin.cpp").write_text("my work")
    assert reason in run("plugins", "new", kind, name, cwd=tmp_path, status=2).stderr
    assert [path.read_text() for path in tmp_path.glob("*/*")] == ["my work"]


def test_clues_get_the_retry_sequence_up_to_the_red(tmp_path):
    tries = [("1", 1, "pass"), ("2", 1, "fail"), ("2", 2, "fail"), ("2", 3, "pass")]
    file = write_records(tmp_path / "history.jsonl", [
        {"run_id": run_id, "attempt": attempt, "job": "retried", "outcome": outcome,
         "finished_at": f"2026-03-0{day}T10:00:00Z"} for day, (run_id, attempt, outcome) in enumerate(tries, 1)])
    assert [line["reason"] for line in verdicts(file, "--plugin-dir", PLUGINS / "probes")] == ["F of 2", "FF of 3"]


def test_a_detector_is_given_a_deadline(history, tmp_path):
    config = configure(tmp_path, "{faulty: {fault: wait}}\ndetector_timeout: 1s")
    problem = only_problem(history, "--config", config)
    assert (problem["plugin"], problem["reason"]) == ("faulty", 'it ran past the config\'s "detector_timeout"')


@pytest.mark.parametrize("declaration, role", [
    ("kind: wobbly", "flakiness"), ("kind: masked_failure", "consequence"), ("role: breakage", "breakage"),
    ("", "cause")])
def test_a_finding_has_its_own_role_or_that_of_its_kind(history, tmp_path, declaration, role):
    rules = f"alerts:\n- id: mine\n  when: {{outcome: fail}}\n  title: Mine\n  {declaration}\n"
    (tmp_path / "rules.yaml").write_text(rules)
    found = scan(history, "--rules", tmp_path / "rules.yaml", "--plugin-dir", PLUGINS / "probes")["findings"]
    assert {finding["role"] for finding in found if finding["title"] == "Mine"} == {role}
