"""Chance, this change, the trunk and the machine, each against the others."""

import json

import harness
import pytest
from histories import PLATFORMS, TESTS, results

FLAKY, STEADY = TESTS[3], TESTS[15]
MODES = pytest.mark.parametrize("flags", [(), ("--blind",)], ids=["hindsight", "blind"])


@MODES
@pytest.mark.parametrize("failure", [{"outcome": "fail"}, results([FLAKY]), results(TESTS)])
@pytest.mark.parametrize("event", ["push", "pull"])
def test_one_failure_with_no_history_is_never_excused(history, flags, failure, event):
    run = getattr(history, event)().job(**failure)
    line, = history.verdicts(run, *flags)
    assert line["verdict"] in ("unknown", "broken")
    assert line["confidence"] <= 0.75


@MODES
def test_a_known_flake_is_flaky_with_its_counts(history, flags):
    run = history.flake(FLAKY, "timed out after 30 ms").pull().tests({FLAKY: "timed out after 512 ms"}, on=["linux"])
    line, = history.verdicts(run, *flags)
    assert (line["verdict"], line["tests"][0]["name"], line["tests"][0]["verdict"]) == ("flaky", FLAKY, "flaky")
    assert "about 6 of" in line["reason"]
    assert line["confidence"] > 0.9 and line["p_retry_pass"] > 0.7


def test_a_flaky_test_that_fails_everywhere_and_every_time_is_broken(history):
    run = history.flake(FLAKY).pull().tests([FLAKY]).job(platform="linux", attempt=2, **results([FLAKY]))
    lines = history.verdicts(run)
    assert [line["verdict"] for line in lines] == ["broken"] * 4
    assert all(line["p_retry_pass"] < 0.2 for line in lines)


def test_a_flaky_test_that_fails_in_a_new_way_is_not_excused(history):
    history.flake(FLAKY, "timed out after 30 ms")
    usual = history.pull().tests({FLAKY: "timed out after 77 ms"}, on=["linux"])
    novel = history.calm(6).pull().tests({FLAKY: "KeyError: 'price'"}, on=["linux"])
    assert history.causes(usual, "--blind") == ["flaky"]
    line, = history.verdicts(novel, "--blind")
    assert line["verdict"] in ("broken", "unknown") and "never flaked with this message" in line["reason"]


@MODES
def test_a_real_failure_beside_a_flake_makes_the_job_broken(history, flags):
    run = history.flake(FLAKY).pull().job(platform="linux", **results([FLAKY, STEADY]))
    line, = history.verdicts(run, *flags)
    assert line["verdict"] == "broken"
    assert {test["name"]: test["verdict"] for test in line["tests"]} == {FLAKY: "flaky", STEADY: "broken"}


@MODES
def test_a_pass_on_other_platforms_does_not_prove_a_flake(history, flags):
    run = history.calm().pull().tests([STEADY], on=["windows"])
    assert history.causes(run, *flags) in (["broken"], ["unknown"])


def test_a_mistake_that_lasts_several_commits_is_no_flake(history):
    history.calm()
    runs = [history.pull(7).tests([STEADY], on=["mac"]) for _ in range(4)]
    history.pull(7).tests()
    assert [history.causes(run) for run in runs] == [["broken"]] * 4
    assert history.findings() == []


@MODES
def test_a_change_inherits_a_broken_trunk(history, flags):
    first_bad = history.calm().push().tests([STEADY])
    built_on_it = history.pull().tests([STEADY])
    history.push().tests()
    assert history.causes(built_on_it, *flags) == ["inherited"] * 3
    assert history.causes(first_bad) == ["broken"] * 3


def test_a_change_that_failed_before_it_broke_the_trunk_inherited_nothing(history):
    first_bad = history.calm().pull().tests([STEADY])
    history.push().tests([STEADY])
    history.pull().tests([STEADY])
    assert history.causes(first_bad, "--blind") == history.causes(first_bad) == ["broken"] * 3


def test_a_change_built_on_an_old_broken_base_inherits_from_it(history):
    base = history.calm().push().tests([STEADY])
    late = history.calm().pull(base_commit=base.fields["commit"]).tests([STEADY])
    assert history.causes(late) == ["inherited"] * 3


def test_in_a_merge_queue_the_first_to_fail_is_broken_and_those_behind_inherit(history):
    history.calm()
    first_bad, *behind = [history.run(gap=2, event="merge_group", branch=f"gh-readonly-queue/main/pr-{pr}-abc123")
                          .tests([STEADY]) for pr in (51, 52, 53)]
    history.calm(6)
    assert history.causes(first_bad) == ["broken"] * 3
    assert [history.causes(run) for run in behind] == [["inherited"] * 3] * 2
    assert history.findings(kind="breakage") == []


def test_a_fork_whose_branch_is_called_main_is_not_the_trunk(history):
    history.calm()
    forks = [history.run(event="pull_request", branch="main", actor="fork-owner").tests([STEADY]) for _ in range(3)]
    history.calm(6)
    assert [history.causes(run) for run in forks] == [["broken"] * 3] * 3
    assert history.findings() == []


def test_a_broken_release_branch_excuses_only_changes_based_on_it(history):
    history.calm().push("release/2.1").tests()
    history.push("release/2.1").tests([STEADY])
    backport = history.pull(base_branch="release/2.1").tests([STEADY])
    on_main = history.pull(base_branch="main").tests([STEADY])
    history.calm(6)
    assert history.causes(backport) == ["inherited"] * 3
    assert history.causes(on_main) == ["broken"] * 3
    finding, = history.findings(kind="breakage")
    assert finding["status"] == "open" and "release/2.1" in finding["title"]


def test_a_renamed_job_keeps_its_record(history):
    for index, run in enumerate(history.runs(60)):
        run.job("smoke", "pass" if index % 6 else "fail")
        if index % 6 == 0:
            run.job("smoke", attempt=2)
    for run in history.runs(4):
        run.job("checks / smoke")
    run = history.pull().job("checks / smoke", "fail")
    assert history.causes(run, "--blind") == ["flaky"]
    finding, = history.findings(kind="flaky_job")
    assert (finding["subject"]["job"], len(finding["evidence"])) == ("checks / smoke", 11)


def test_failures_on_a_sick_machine_make_no_test_flaky(history):
    for index, run in enumerate(history.calm().runs(60)):
        sick = index % 4 == 0
        run.job(platform="linux", runner=f"box-{index % 4}", **results([TESTS[index * 7 % 40]] if sick else []))
        if sick:
            run.job(platform="linux", runner="box-1", attempt=2, **results())
    assert [(finding["kind"], finding["subject"]["runners"]) for finding in history.findings()] == [
        ("bad_runner", ["box-0"])]


def test_a_compile_error_that_fails_every_job_of_a_pool_is_no_outage(history):
    def build(run, outcome):
        for job in ("clang", "asan", "ubsan", "bazel"):
            run.job(job, outcome, pool="big", minutes=10 if outcome == "pass" else 4)
        return run.job("msvc", outcome, pool="win")

    mistakes = []
    for index, run in enumerate(history.runs(60)):
        build(run, "fail" if index % 15 in (1, 2) else "pass")
        mistakes += [run] if index % 15 in (1, 2) else []
    assert "infra" not in {cause for run in mistakes for cause in history.causes(run)}
    assert history.findings(kind="runner_outage") == []


def test_many_unrelated_tests_that_fail_on_one_machine_are_the_machine(history):
    run = history.calm().pull().tests(TESTS[::2], on=["mac"]).job(platform="mac", attempt=2, **results())
    assert history.causes(run) == ["infra"]
    assert history.findings() == []


def test_many_tests_that_fail_on_every_platform_are_the_change(history):
    assert history.causes(history.calm().pull().tests(TESTS)) == ["broken"] * len(PLATFORMS)


def test_a_real_failure_hidden_among_many_is_not_excused(history):
    run = history.calm().pull().job(platform="linux", **results(TESTS[::2] + [TESTS[37]]))
    run.job(platform="mac", **results([TESTS[37]])).job(platform="windows", **results([TESTS[37]]))
    assert history.causes(run) == ["broken"] * 3


def test_the_forecast_follows_the_repository_s_own_re_runs(history):
    lost = {"outcome": "fail", "message": "The hosted runner lost communication with the server."}
    first = history.calm().pull().job(**lost)
    for _ in range(25):
        last = history.pull().job(**lost).job(attempt=2, **lost)
        for run in history.runs(15):
            run.job()
    assert history.verdicts(first, "--blind")[0]["p_retry_pass"] > 0.7
    assert history.verdicts(last, "--blind")[0]["p_retry_pass"] < 0.35


@pytest.mark.parametrize("length", [8, 60])
def test_a_flaky_test_that_comes_to_fail_every_time_is_a_breakage(history, length):
    history.flake(FLAKY, times=10)
    runs = [history.push().job(platform="linux", **results([FLAKY])) for _ in range(length)]
    assert history.causes(runs[0]) == history.causes(runs[-1], "--blind") == ["broken"]
    assert [finding["status"] for finding in history.findings(kind="breakage")] == ["open"]


def test_a_flaky_test_that_fails_every_re_run_is_broken(history):
    run = history.flake(FLAKY, "timed out").pull()
    for attempt in range(1, 5):
        run.job(platform="linux", attempt=attempt, **results({FLAKY: "timed out"}))
    assert history.causes(run) == ["broken"] * 4


def test_a_flake_does_not_excuse_a_job_that_failed_at_another_step(history):
    run = history.flake(FLAKY).pull().job(platform="linux", step="Type check", **results([FLAKY]))
    line, = history.verdicts(run)
    assert line["verdict"] == "broken" and "Type check" in line["reason"]


@MODES
@pytest.mark.parametrize("jobs", [["test (3.11)", "test (3.12)", "test (3.13)"], ["unit", "types", "docs"], ["all"]])
def test_a_broken_trunk_that_fails_the_whole_pool_is_no_outage(history, flags, jobs):
    for index in range(45):
        run = history.push()
        for job in jobs:
            run.job(job, "pass" if index < 40 else "fail")
    first, *rest = [line["verdict"] for line in harness.verdicts(history.file, *flags)]
    assert first == ("unknown" if flags and len(jobs) == 1 else "broken") and set(rest) == {"broken"}
    assert [finding["kind"] for finding in history.findings()] == ["breakage"]


def test_time_outs_are_failures_even_when_a_newer_run_starts_just_then(history):
    for _ in range(30):
        history.push(gap=30).job()
    runs = [history.push(gap=30).job(outcome="cancelled", minutes=30,
                                     message="The job has exceeded the maximum execution time of 30m0s")
            for _ in range(5)]
    assert [history.causes(run) for run in runs] == [["broken"]] * 5
    assert [finding["kind"] for finding in history.findings()] == ["breakage"]


def test_a_nightly_that_breaks_with_no_new_commit_is_a_breakage(history):
    for night in range(25):
        history.run(gap=24 * 60, event="schedule", branch="main", commit="abc").job(**results([STEADY][:night >= 20]))
    finding, = history.findings()
    assert finding["kind"] == "breakage" and "outside the repository" in " ".join(finding["details"])


def test_a_green_run_too_short_to_have_run_the_tests_proves_no_flake(history):
    run = history.calm().pull().job(platform="linux", **results([STEADY]))
    run.job(platform="linux", attempt=2, minutes=0.2)
    assert history.causes(run) in (["broken"], ["unknown"])


def test_two_failures_in_three_commits_do_not_vouch_for_each_other(history):
    for outcome in ("fail", "pass", "fail"):
        history.push().job(outcome=outcome)
    assert {line["verdict"] for line in harness.verdicts(history.file)} <= {"broken", "unknown"}


@pytest.mark.parametrize("pattern, cause, count", [("test_09", "broken", 1), ("test_([012].|3[01])", "flaky", 32)])
def test_a_clue_about_some_of_many_failing_tests_is_about_those_alone(history, tmp_path, pattern, cause, count):
    tests = [f"test_{number:02}" for number in range(40)]
    run = history.pull().job(**results(dict.fromkeys(tests, "boom"), tests))
    rules = tmp_path / "rules.yaml"
    rules.write_text(f"classify: [{{id: mine, when: {{test: '{pattern}'}}, cause: {cause}, weight: 1000}}]")
    verdicts = [test["verdict"] for test in history.verdicts(run, "--rules", rules)[0]["tests"]]
    assert (verdicts.count(cause), verdicts.count("unknown")) == (count, 40 - count)


@pytest.mark.parametrize("weight", [99, 100, 101])
def test_an_infra_clue_about_the_job_takes_nothing_from_one_about_a_test(history, tmp_path, weight):
    run = history.calm().pull().job(**results({TESTS[0]: "zork down", TESTS[1]: "expected 3"}), message="zork down")
    of_test = {"id": "test", "when": {"test_message": "zork"}, "cause": "infra", "weight": weight}
    of_job = {"id": "job", "when": {"message": "zork"}, "cause": "infra"}

    def own_fault(*rules):
        (tmp_path / "rules.yaml").write_text(json.dumps({"classify": rules}))
        return history.verdicts(run, "--rules", tmp_path / "rules.yaml")[0]["p_own_fault"]

    assert own_fault(of_test, of_job) == own_fault(of_job, of_test) < min(own_fault(of_test), own_fault(of_job))
