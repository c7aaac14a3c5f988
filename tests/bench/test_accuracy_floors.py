"""One seed of three simulated profiles, against floors a little under what was measured."""

import accuracy
import gate_rule
import harness
import pytest

FLOORS = {
    "team": {"verdict_f1": 0.99, "blind_f1": 0.98, "forecast_auc": 0.84, "flaky_f1": 0.95, "incident_f1": 0.95,
             "early": 0.9},
    "bare": {"verdict_f1": 0.91, "blind_f1": 0.86, "forecast_auc": 0.77, "incident_f1": 0.9, "early": 0.6},
    "quiet": {"verdict_f1": 0.98},
}
CEILINGS = {"team": {"excused": 0.01}, "bare": {"excused": 0.12}, "quiet": {"loud": 0, "false_alarms": 0}}


@pytest.mark.parametrize("profile", FLOORS)
def test_accuracy(tmp_path, profile):
    figures = accuracy.score(harness.PROGRAM, accuracy.simulate(profile, 1, tmp_path))
    assert {name: figures[name] for name, floor in FLOORS[profile].items() if figures[name] < floor} == {}
    assert {name: figures[name] for name, most in CEILINGS[profile].items() if figures[name] > most} == {}
    assert figures["leaks"] == 0


def test_the_gate_s_rule(tmp_path):
    counts = gate_rule.tally(harness.PROGRAM, accuracy.simulate("team", 1, tmp_path))
    through, broken = gate_rule.let_through(counts, ["broken"])
    assert broken > 500 and through <= 0.005 * broken
    # Without --retry, a flake's second failure on one change is refused by design.
    through, excusable = gate_rule.let_through(counts, ["flaky", "inherited"],
                                               lambda kind: not (kind.verdict == "flaky" and kind.repeats))
    assert through >= 0.8 * excusable > 0


def test_flakes_by_pure_chance_are_seldom_given_a_cause(tmp_path):
    flaky = harness.findings(accuracy.simulate("team", 1, tmp_path) / "history.jsonl", kind="flaky_test")
    assert len(flaky) >= 20 and sum("causes" in finding for finding in flaky) <= len(flaky) / 20
