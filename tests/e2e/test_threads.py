"""Nothing depends on how many threads do the work."""

import csv
import io
import json
import random
import re
import shutil

import harness
import pytest
from histories import stamp

THREADS = [{"FLAKECAST_THREADS": count} for count in ("1", "2", "7")]


@pytest.mark.parametrize("seed, line_end", enumerate(["\n", "\r\n", "\r"]))
def test_a_long_csv_reads_the_same_as_its_rows_in_json(tmp_path, seed, line_end):
    luck = random.Random(seed)
    messages = [""] * 30 + ["plain", 'a "quoted", text', "two\nlines"]
    rows = [{"run_id": str(run), "job": "test", "finished_at": stamp(run), "test": f"suite.test_{luck.randrange(200)}",
             "outcome": "fail" if message else "pass", "duration_s": luck.choice(["", "1.5"]), "message": message}
            for run in range(150) for message in luck.choices(messages, k=150)]
    rows += luck.sample(rows, 500)
    text, bad_lines, line = io.StringIO(), [], 2
    writer = csv.DictWriter(text, rows[0], lineterminator="\r\n")
    writer.writeheader()
    for row in rows:
        if luck.random() < 0.0005:
            writer.writerow({**row, "outcome": "purple", "message": ""})
            bad_lines.append(line)
            line += 1
        writer.writerow(row)
        line += 1 + row["message"].count("\n")
    file = tmp_path / "rows.csv"
    file.write_bytes(text.getvalue().replace("\r\n", line_end).encode())

    expected = harness.export(harness.write_records(tmp_path / "rows.jsonl", rows), env=THREADS[0])
    assert len(expected) == 150 and 0 < len(bad_lines) <= 20
    for env in THREADS:
        assert harness.export(tmp_path / "rows.jsonl", env=env) == expected
        assert harness.export(file, env=env, status=3) == expected
        assert [p["line"] for p in harness.scan(file, env=env, status=3)["summary"]["problems"]] == bad_lines


def test_a_scan_is_the_same(tmp_path):
    demo = harness.export(harness.ROOT / "demo/history.jsonl.gz")
    copies = 1 + 15_000 // len(demo)
    file = harness.write_records(tmp_path / "h.jsonl", [
        {**record, "repo": f"acme/app{copy}", "tests": [t for t in record.get("tests", []) if t["outcome"] != "pass"]}
        for copy in range(copies) for record in demo])
    outputs = {harness.run("scan", file, "--format", "json", env=env).stdout for env in THREADS}
    assert len(outputs) == 1 and json.loads(outputs.pop())["findings"]


def test_pieces_that_are_weighed_at_once_give_the_same_on_any_number_and_much_what_one_piece_gives(tmp_path):
    def verdicts(env):
        return harness.run("verdicts", harness.ROOT / "demo/history.jsonl.gz", "--format", "json", env=env).stdout

    limits = shutil.copytree(harness.ROOT / "model", tmp_path / "model") / "limits.yaml"
    limits.write_text(re.sub(r"least_piece: \d+", "least_piece: 20", limits.read_text()))
    (in_pieces,) = {verdicts({**env, "FLAKECAST_MODEL": str(limits.parent)}) for env in THREADS}
    in_one = verdicts({})
    assert in_pieces != in_one
    words = [[json.loads(line)["verdict"] for line in output.splitlines()] for output in (in_pieces, in_one)]
    assert len(words[0]) > 160 and sum(a != b for a, b in zip(*words, strict=True)) <= len(words[0]) // 100
