"""Seeded random histories: order and repetition change nothing, and blind verdicts cannot see the future."""

import random

import harness
import pytest
from histories import PLATFORMS, TESTS, History, results

SEEDS = pytest.mark.parametrize("seed", range(12))
SEEDS_OF_SEVERAL_REPOSITORIES = range(8, 12)


def random_records(folder, seed):
    rng, history = random.Random(seed), History(folder)
    for index in range(70):
        gap = rng.choice([0, 3, 10, 90])
        run = rng.choice([lambda: history.push(rng.choice(["dev", "dev", "next"]), gap=gap),
                          lambda: history.pull(rng.randrange(1, 12), gap=gap),
                          lambda: history.run(gap=gap, event="merge_group")])()
        for platform in PLATFORMS:
            for attempt in range(1, rng.choice([2, 2, 3])):
                failing = {test: rng.choice([None, "boom 1", "bang"]) for test in TESTS[:6] if rng.random() < 0.04}
                fate = rng.choice([results(failing)] * 6 + [{"outcome": "fail"}, {"outcome": "cancelled"}, {}])
                run.job("unit" if index < 40 else "ci / unit", platform=platform, attempt=attempt,
                        minutes=rng.choice([1, 10, 10, 60]), runner=f"{platform}-{rng.randrange(3)}", **fate)
        run.job("done", rng.choice(["pass", "fail"]), after=rng.choice([1, 61]), minutes=0.5)
    for record in history.records if seed in SEEDS_OF_SEVERAL_REPOSITORIES else ():
        record.update(repo=f"acme/app{sum(record['run_id'].encode()) % 3}", pool="shared")
    return history.records


def output(folder, records, *command):
    return harness.run(*command, harness.write_records(folder / "input.jsonl", records), "--format", "json").stdout


@SEEDS
@pytest.mark.parametrize("command", [["scan"], ["verdicts"], ["verdicts", "--blind"]], ids=" ".join)
def test_shuffling_and_repeating_change_nothing(tmp_path, seed, command):
    records = random_records(tmp_path, seed)
    mixed = [{**record, "tests": record.get("tests", [])[::-1]} for record in records + records[::3]]
    random.Random(seed).shuffle(mixed)
    assert output(tmp_path, mixed, *command) == output(tmp_path, records, *command)


@SEEDS
def test_removing_later_records_changes_no_blind_line(tmp_path, seed):
    records = random_records(tmp_path, seed)
    whole = output(tmp_path, records, "verdicts", "--blind")
    for cut in sorted(record["finished_at"] for record in records)[30::30]:
        part = output(tmp_path, [record for record in records if record["finished_at"] <= cut], "verdicts", "--blind")
        assert part and whole.startswith(part)


@SEEDS
def test_every_red_has_a_verdict_whose_figures_are_probabilities(tmp_path, seed):
    records = random_records(tmp_path, seed)
    lines = harness.verdicts(harness.write_records(tmp_path / "input.jsonl", records))
    assert len(lines) == sum(record["outcome"] in ("fail", "cancelled") for record in records)
    for line in lines:
        assert 0 < line["confidence"] < 1 and 0 < line["p_retry_pass"] < 1 and line["reason"]
        assert sum(line.get("weights", {}).values()) in (0, pytest.approx(1, abs=0.001))
