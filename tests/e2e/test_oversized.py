"""Oversized inputs end in a named limit, or in a result with what is too long cut."""

import json
import os
import resource
import signal
import stat
import subprocess

import pytest
from harness import PROGRAM, export, run, write_records
from oversized_inputs import long_name, record, stack_trace, write_input
from stores import sql

IS_SANITIZED = any(name in PROGRAM.read_bytes() for name in (b"__asan_init", b"__tsan_init"))


def run_limited(*args, status, limit=resource.RLIMIT_AS, most=3 << 30):
    def set_limit():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        if limit != resource.RLIMIT_AS or not IS_SANITIZED:  # a sanitizer reserves terabytes
            resource.setrlimit(limit, (most, most))
    done = subprocess.run([PROGRAM, *map(str, args)], capture_output=True, encoding="utf-8", preexec_fn=set_limit,
                          env={**os.environ, "MALLOC_ARENA_MAX": "2"}, timeout=300)
    assert done.returncode == status, done.stderr
    return done


def stored(store, *paths):
    for path in paths:
        run_limited("ingest", path, "--db", store, status=0)
    return export("--db", store)


@pytest.mark.parametrize("name, limit", [
    ("html_stray_closers", "nest more than 2000 deep"),
    ("html_attributes", "more than 10,000 attributes"),
    ("html_hidden_depth", "more than 3 s of processor time"),
    ("suite_name_many_cases", "limit of 64 MiB in the names of its tests"),
    ("xml_elements", "limit of 5,000,000 elements"),
    ("xml_attributes", "limit of 200 attributes in one <testsuite>"),
    ("json_values", "limit of 4,000,000 values")])
def test_a_refusal_names_the_file_and_the_limit(tmp_path, name, limit):
    path = write_input(name, tmp_path)
    errors = run_limited("export", path, status=2).stderr
    assert limit in errors and path.name in errors


def test_html_that_multiplies_its_elements_is_refused(tmp_path):
    errors = run_limited("export", write_input("html_open_formatting", tmp_path), status=2).stderr
    # A sanitizer slows the parser so much that it may reach the other limit first.
    assert "more than 256 MiB of memory" in errors or (IS_SANITIZED and "processor time" in errors)


def test_the_records_before_an_oversized_one_are_read(tmp_path):
    done = run_limited("export", write_input("record_values", tmp_path), status=3)
    assert "line 2 starts an object of more than 4,000,000 values" in done.stderr
    assert json.loads(done.stdout)["run_id"] == "1"


def test_aliases_count_towards_the_size_of_yaml(tmp_path):
    errors = run_limited("scan", "--config", write_input("yaml_aliases", tmp_path), status=2).stderr
    assert "flakecast.yaml:1:" in errors and "more than 16 MiB of text once its aliases are written out" in errors


def test_markup_in_the_output_of_a_test_does_not_count_as_elements(tmp_path):
    report = tmp_path / "junit.xml"
    report.write_text(f'<testsuite><testcase name="t"/><system-out><![CDATA[{"<a/>" * 5_000_001}]]></system-out>'
                      "</testsuite>")
    assert [test["name"] for test in export(report)[0]["tests"]] == ["t"]


@pytest.mark.parametrize("name", ["suite_name", "tap_suite_name", "playwright_suite_name"])
def test_a_long_suite_name_is_cut_and_its_tests_keep_their_own(tmp_path, name):
    tests = json.loads(run_limited("export", write_input(name, tmp_path), status=0).stdout)["tests"]
    assert {test["name"].split()[-1] for test in tests} == {f"test_{n}" for n in range(20_000)}
    [suite] = {test["name"].split()[0] for test in tests}
    assert suite.startswith("s" * 1005 + "…") and len(suite.encode()) == 1024


def test_suites_that_differ_only_after_the_cut_stay_apart_with_names_that_never_change():
    suites = "".join(f'<testsuite name="{"s" * 2000}{end}"><testcase name="t"/></testsuite>' for end in "ab")
    [job] = export("-", stdin=f"<testsuites>{suites}</testsuites>")
    assert sorted(test["name"][1005:] for test in job["tests"]) == ["…oktusgvkkknronrl / t", "…oktusmttkknroips / t"]


def test_a_cut_leaves_no_part_of_a_secret_in_a_suite_name():
    token = "ghp_" + "Zq7x" * 9
    report = f'<testsuite name="{"s" * 980} {token} {"s" * 100}"><testcase name="t"/></testsuite>'
    assert "Zq7x" not in run("export", "-", stdin=report).stdout


def test_names_too_long_for_an_index_are_stored_apart_and_once(tmp_path, store):
    fields = ["repo", "run_id", "job", "job_id"]
    path = write_records(tmp_path / "history.jsonl", [
        record(**dict.fromkeys(fields, long_name()) | {"job": long_name(end)}) for end in "ab"] + [record()])
    first = stored(store, path)
    assert len({job["job"] for job in first}) == 3
    for job in first:
        assert job["job"] == "unit" or all(job[field].startswith(long_name()[:150]) for field in fields)
    assert stored(store, path) == first
    assert stored(store, write_records(tmp_path / "exported.jsonl", first)) == first


def test_cut_names_are_not_taken_for_one_test_with_a_random_id(tmp_path, store):
    jobs = [record(number, outcome="pass", tests=[{"name": "t" * 5000 + str(number), "outcome": "pass"}])
            for number in (1, 2, 3)]
    endings = {job["tests"][0]["name"].split("…")[1] for job in stored(store, write_records(tmp_path / "h", jobs))}
    assert len(endings) == 3 and not set("".join(endings)) & set("0123456789abcdef")


def test_a_long_message_is_stored_with_both_its_ends(tmp_path, store):
    fitting = "x" * (16 << 10)
    path = write_records(tmp_path / "history.jsonl", [
        record(1, message=stack_trace(), tests=[{"name": "t", "outcome": "fail", "message": stack_trace(1)}]),
        record(2, message=fitting)])
    cut, whole = stored(store, path)
    for message in cut["message"], cut["tests"][0]["message"]:
        assert message.startswith("Error: the first line\n") and message.endswith("\nCaused by: the last line")
        assert "…\n  at mill" in message and len(message.encode()) <= 16 << 10
    assert whole["message"] == fitting


def test_labels_past_the_limit_still_tell_jobs_apart(tmp_path, store):
    many = {f"key{n:06}": "1" for n in range(100_000)}
    path = write_records(tmp_path / "history.jsonl", [
        record(1, labels=many), record(2, labels=dict(reversed(many.items()))), record(3, labels=many | {"z": "1"})])
    first, same, other = (job["labels"] for job in stored(store, path))
    assert set(first) == {*list(many)[:199], "other_labels"} and first["other_labels"].startswith("99,801 labels")
    assert first == same != other


def test_what_an_older_release_stored_opens_whole(tmp_path):
    store = tmp_path / "flakecast.db"
    stored(store, write_records(tmp_path / "history.jsonl", [record()]))
    sql(store, f"UPDATE records SET job = '{long_name()}'")
    later = write_records(tmp_path / "later.jsonl", [record(2)])
    assert [job["job"] for job in stored(store, later)] == [long_name(), "unit"]


def test_a_full_disk_leaves_the_previous_report_whole(tmp_path):
    history, report = write_records(tmp_path / "history.jsonl", [record()]), tmp_path / "report.html"
    run("report", history, "--html", report)
    before = report.read_bytes()
    done = run_limited("report", history, "--html", report, status=2, limit=resource.RLIMIT_FSIZE, most=1000)
    assert f"{report}: it cannot be written: File too large" in done.stderr
    assert report.read_bytes() == before and sorted(tmp_path.iterdir()) == [history, report]


def test_a_report_is_written_through_a_link_and_keeps_its_permissions(tmp_path):
    history, report, link = write_records(tmp_path / "h.jsonl", [record()]), tmp_path / "report.html", tmp_path / "link"
    link.symlink_to(report.name)
    run("report", history, "--html", link)
    report.write_text("")
    report.chmod(0o640)
    run("report", history, "--html", link)
    assert link.is_symlink() and stat.S_IMODE(report.stat().st_mode) == 0o640
    assert report.read_text().startswith("<!DOCTYPE html>")
    assert run("report", history, "--html", "/dev/stdout").stdout.startswith("<!DOCTYPE html>")
