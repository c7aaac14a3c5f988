"""Runs the detector through flakecast, which is on the PATH or named by FLAKECAST_PROGRAM."""
import json
import os
import pathlib
import subprocess
import unittest
from typing import Any

CONFIG = pathlib.Path(__file__).with_name("flakecast.yaml")


def findings(*runs: str) -> Any:
    """Each run is its attempts as letters: P for a pass, F for a failure."""
    records = [
        {"run_id": str(number), "attempt": attempt, "job": "build", "commit": f"c{number}",
         "outcome": "pass" if letter == "P" else "fail", "finished_at": 1772000000 + 3600 * number + 60 * attempt}
        for number, letters in enumerate(runs, 1) for attempt, letter in enumerate(letters, 1)]
    command = [os.environ.get("FLAKECAST_PROGRAM", "flakecast"), "scan", "-", "--config", str(CONFIG),
               "--detector", "@name@", "--format", "json"]
    history = "".join(json.dumps(record) + "\n" for record in records)
    result = subprocess.run(command, input=history, text=True, capture_output=True)
    assert result.returncode == 0, result.stderr + result.stdout
    return json.loads(result.stdout)["findings"]


class DetectorTest(unittest.TestCase):
    def test_finds_a_job_that_needs_reruns(self) -> None:
        [finding] = findings("FP", "P", "FP", "FFP")
        self.assertEqual(finding["title"], "build passed only on a re-run 3 times")

    def test_is_quiet_about_real_failures(self) -> None:
        self.assertEqual(findings("P", "FF", "FP", "F", "P"), [])
