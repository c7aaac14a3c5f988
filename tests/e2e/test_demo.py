import gzip
import subprocess
import sys

import harness

DEMO = harness.ROOT / "demo"


def test_the_demo_shows_the_three_headline_findings():
    open_kinds = [finding["kind"] for finding in harness.findings(DEMO / "history.jsonl.gz")
                  if finding["status"] == "open"]
    assert sorted(open_kinds) == ["flaky_test", "flaky_test", "runner_outage", "unshipped_release", "upload_regression"]


def test_the_bundled_history_is_what_its_script_writes():
    written = subprocess.run([sys.executable, DEMO / "make_history.py"], capture_output=True, check=True).stdout
    assert gzip.decompress((DEMO / "history.jsonl.gz").read_bytes()) == written


def test_a_trunk_that_no_record_is_on_is_remarked_on(tmp_path):
    (tmp_path / "flakecast.yaml").write_text("trunk: Main")
    note, = harness.scan(DEMO / "history.jsonl.gz", "--config", tmp_path / "flakecast.yaml")["summary"]["notes"]
    assert "no record is on that branch" in note["reason"]
