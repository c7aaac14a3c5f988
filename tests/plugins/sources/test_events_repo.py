"""The events_repo source: event files, and their table in each of its forms."""

import csv
import json
from collections import Counter

import pytest
from harness import SHARED, export, needs_shared, run, write_records

UPLOAD = {"job": "build | pack", "job_id": 71, "backend": "metal", "arch": None, "step": "Upload"}


def row(run_id, result, failed=(), **others):
    return {"path": f"events/2026/03/{run_id}-2-mac.json", "kernel": "gelu", "platform": "mac", "mode": "release",
            "result": result, "finished_at": "2026-03-14T10:00:00", "run_id": run_id, "pr": None, "by": "ada",
            "shipped": True, "builder_rev": "b1", "tree_sha": "7ee", "failed": list(failed), **others}


ROWS = [row(9001, "failure", [UPLOAD]), row(9002, "success", [UPLOAD]), row(9003, "failure"),
        row(9004, "cancelled", mode="pr", pr=1204, shipped=False)]

EVENT = {"kernel": "gelu", "workflow": "mac", "mode": "release", "run_id": 9001, "run_attempt": 2,
         "finished_at": "2026-03-14T10:00:00+00:00",
         "trigger": {"requested_by": "ada", "pr_number": None, "repo_prefix": "acme", "upload": True},
         "source": {"sha": "c0de", "kernel_tree_sha": "7ee", "builder_rev": "b1"},
         "result": {"overall": "failure", "jobs": [
             {"id": 70, "name": "lint", "conclusion": "success", "duration_s": 9},
             {"id": 71, "name": "build | pack", "backend": "metal", "conclusion": "failure", "failed_step": "Upload"}]}}


def pasted(rows):
    def cell(value):
        if type(value) is int:
            return f"{value:,}"
        return value if isinstance(value, str) else json.dumps(value, indent=0)
    header = "".join(f"{name} stringclasses 3\nvalues | " for name in rows[0])
    body = "".join(" | ".join(map(cell, values.values())) + " |\n" for values in rows)
    return f"Viewer\nSearch\n{header}\n|{'---|' * len(rows[0])}\n{body}Next page\n"


def test_rows_become_jobs_and_whole_runs(tmp_path):
    records = export(write_records(tmp_path / "table", ROWS))
    assert [(r["run_id"], r.get("job"), r["outcome"], r["run_outcome"]) for r in records] == [
        ("9001", "build | pack", "fail", "fail"), ("9002", None, "pass", "pass"),
        ("9002", "build | pack", "fail", "pass"), ("9003", None, "fail", "fail"),
        ("9004", None, "cancelled", "cancelled")]
    assert records[0] == {
        "run_id": "9001", "attempt": 2, "job": "build | pack", "job_id": "71", "step": "Upload", "event": "release",
        "component": "gelu", "tree": "7ee", "actor": "ada", "publishes": True, "outcome": "fail", "run_outcome": "fail",
        "finished_at": "2026-03-14T10:00:00Z", "labels": {"platform": "mac"},
        "context": {"backend": "metal", "builder_rev": "b1", "mode": "release"}}
    assert (records[-1]["event"], records[-1]["pr"], "publishes" in records[-1]) == ("pull_request", 1204, False)


@pytest.mark.parametrize("write_list", [json.dumps, repr])
def test_csv_reads_as_json_lines_do(tmp_path, write_list):
    with open(tmp_path / "table.csv", "w", newline="") as file:
        writer = csv.writer(file, delimiter=";")
        writer.writerow(name.upper() for name in ROWS[0])
        writer.writerows({**values, "failed": write_list(values["failed"])}.values() for values in ROWS)
    assert export(tmp_path / "table.csv") == export(write_records(tmp_path / "table", ROWS))


def test_a_pasted_table_reads_as_json_lines_do(tmp_path):
    assert export("-", stdin=pasted(ROWS)) == export(write_records(tmp_path / "table", ROWS))


@pytest.mark.parametrize("end, job_id, step", [('"Upload"', "71", "Upload"), ('"Upl', "71", None),
                                               ('"job_id": 7', "gelu/mac", None)])
def test_a_cell_that_was_cut_off_keeps_what_is_whole(end, job_id, step):
    text = pasted(ROWS[:1])
    done = run("export", "-", stdin=text[:text.index(end) + len(end)] + "... |\n")
    record = json.loads(done.stdout)
    assert (record["job"], record["job_id"], record.get("step")) == ("build | pack", job_id, step)
    assert "cut off" in done.stderr


def test_a_short_pasted_row_costs_only_itself():
    done = run("export", "-", stdin=pasted(ROWS[2:]).replace("gelu | ", "", 1), status=3)
    assert "the row has 12 cells" in done.stderr
    assert json.loads(done.stdout)["run_id"] == "9004"


def test_an_event_file_and_its_row_merge(tmp_path):
    (tmp_path / "event.json").write_text(json.dumps(EVENT, indent=2))
    alone = export(tmp_path)
    assert [(r["job"], r["outcome"], r["commit"], r["publishes"]) for r in alone] == [
        ("build | pack", "fail", "c0de", True), ("lint", "pass", "c0de", True)]
    write_records(tmp_path / "table", ROWS[:1])
    assert export(tmp_path) == alone


def test_a_broken_event_file_is_named_with_its_line(tmp_path):
    write_records(tmp_path / "table", ROWS)
    (tmp_path / "event.json").write_text(json.dumps(EVENT, indent=2).replace('"lint"', "lint"))
    assert "event.json:24: it is not valid JSON" in run("export", tmp_path, status=3).stderr


def test_platforms_of_one_run_stay_apart(tmp_path):
    records = export(write_records(tmp_path / "table", [row(1, "success"), row(1, "failure", platform="linux")]))
    assert {r["labels"]["platform"]: r["outcome"] for r in records} == {"mac": "pass", "linux": "fail"}


def test_another_team_maps_its_fields(tmp_path):
    write_records(tmp_path / "table", [{"build": {"number": 5, "package": "zlib"}, "state": "failed"}])
    (tmp_path / "c.yaml").write_text("sources:\n- type: events_repo\n  path: table\n  repo: acme/ports\n"
                                     "  fields: {run_id: build.number, component: build.package, result: state}\n")
    [record] = export("--config", tmp_path / "c.yaml")
    assert [record[key] for key in ("repo", "run_id", "component", "outcome")] == ["acme/ports", "5", "zlib", "fail"]


@needs_shared
def test_a_real_pasted_table():
    runs = {(r["run_id"], r["run_outcome"]) for r in export(SHARED / "samples" / "kernel-events.txt")}
    assert Counter(outcome for _, outcome in runs) == {"pass": 77, "fail": 19, "cancelled": 4}
