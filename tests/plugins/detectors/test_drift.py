"""Slowdowns, and results that went missing."""

import random

from histories import TESTS, results


def test_a_job_that_became_slower(history):
    rng = random.Random(1)
    for index, run in enumerate(history.runs(50)):
        run.job(minutes=(10 if index < 35 else 24) * rng.uniform(0.9, 1.1))
    finding, = history.findings()
    assert (finding["kind"], finding["subject"]["job"], len(finding["evidence"])) == ("slowdown", "test", 15)


def test_a_job_whose_time_merely_varies(history):
    rng = random.Random(1)
    for run in history.runs(200):
        run.job(minutes=rng.choice([4, 5, 30]))
    assert history.findings() == []


def test_a_test_that_became_slower(history):
    for index, run in enumerate(history.runs(40)):
        run.job(tests=[{"name": "steady", "outcome": "pass", "duration_s": 20},
                       {"name": "index", "outcome": "pass", "duration_s": 2 if index < 30 else 40}])
    finding, = history.findings()
    assert (finding["subject"]["test"], finding["figures"]) == ("index", {"before_s": 2, "after_s": 40})


def test_tests_that_silently_went(history):
    for index in range(16):
        history.push().job(**results(tests=TESTS if index < 12 else TESTS[:10]))
    finding, = history.findings()
    assert (finding["kind"], finding["title"]) == ("missing_results", "30 tests went missing from test")


def test_tests_that_moved_to_another_job_have_not_gone(history):
    for index in range(16):
        run = history.push().job(**results(tests=TESTS if index < 12 else TESTS[:10]))
        if index >= 12:
            run.job("slow", **results(tests=TESTS[10:]))
    assert history.findings() == []


def test_a_job_that_silently_went_but_not_one_that_was_renamed(history):
    for index in range(20):
        run = history.push(gap=300).job().job("lint" if index < 12 else "checks / lint")
        if index < 12:
            run.job("fuzz")
    finding, = history.findings()
    assert (finding["kind"], finding["subject"]["job"]) == ("missing_results", "fuzz")


def test_the_step_that_became_slower_is_named(history):
    for index, run in enumerate(history.runs(50)):
        install = 60 if index < 35 else 900
        run.job(minutes=(install + 540) / 60,
                steps=[{"name": "Install", "duration_s": install}, {"name": "Test", "duration_s": 540}])
    finding, = history.findings()
    assert finding["subject"]["step"] == "Install"
    assert 'The step "Install" went from 60 s to 15 min.' in finding["details"]
