"""Copies of a record merge the same way in every order."""

import itertools

import harness

IDENTITY = {"repo": "acme/app", "run_id": "1", "attempt": 1, "job": "test"}


def merged(tmp_path, *copies):
    results = [harness.export(harness.write_records(tmp_path / "copies.jsonl", [{**IDENTITY, **c} for c in order]))
               for order in itertools.permutations(copies)]
    assert all(result == results[0] for result in results)
    return results[0]


def test_known_beats_unknown_and_then_the_later_finish(tmp_path):
    record, = merged(tmp_path,
                     {"outcome": "running", "pool": "big", "labels": {"os": "linux"}},
                     {"outcome": "pass", "finished_at": "2026-01-01T10:00:00Z", "runner": "old", "commit": "abc"},
                     {"outcome": "fail", "finished_at": "2026-01-01T11:00:00Z", "runner": "new", "labels": {"py": "3"}})
    assert record == {**IDENTITY, "outcome": "fail", "finished_at": "2026-01-01T11:00:00Z", "runner": "new",
                      "pool": "big", "commit": "abc", "labels": {"os": "linux", "py": "3"}}


def test_tests_merge_by_name_variant_and_try(tmp_path):
    record, = merged(tmp_path,
                     {"tests": [{"name": "a", "outcome": "fail"}, {"name": "a", "outcome": "pass"}]},
                     {"tests": [{"name": "a", "outcome": "fail", "message": "boom"}]},
                     {"tests": [{"name": "a", "variant": "x", "outcome": "pass", "duration_s": 2}]})
    assert record["tests"] == [{"name": "a", "outcome": "fail", "message": "boom"}, {"name": "a", "outcome": "pass"},
                               {"name": "a", "variant": "x", "outcome": "pass", "duration_s": 2}]


def test_a_job_id_separates_namesakes_and_a_copy_without_one_joins_the_only_job(tmp_path):
    assert len(merged(tmp_path, {"job_id": "7", "outcome": "pass"}, {"job_id": "8", "outcome": "fail"})) == 2
    assert len(merged(tmp_path, {"job_id": "7", "outcome": "pass"}, {"pool": "big"})) == 1


def test_a_failure_that_a_merge_hides_is_remarked_on_if_it_looks_like_another_job(tmp_path):
    def notes(version):
        copies = [{**IDENTITY, "outcome": "fail", "finished_at": "2026-01-01T10:00:00Z", "labels": {"python": "3.9"}},
                  {**IDENTITY, "outcome": "pass", "finished_at": "2026-01-01T11:00:00Z", "labels": {"python": version}}]
        return harness.scan(harness.write_records(tmp_path / "copies.jsonl", copies))["summary"]["notes"]
    assert notes("3.9") == []
    assert "give them different names or a job_id" in notes("3.12")[0]["reason"]
