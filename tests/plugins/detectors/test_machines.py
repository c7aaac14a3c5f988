from histories import stamp

LOST = {"outcome": "fail", "message": "The self-hosted runner lost communication with the server."}


def work(history, count, pools=("big",), **how):
    """Two different jobs on each pool, in each of some runs."""
    for run in history.runs(count):
        for pool in pools:
            for job in ("build", "docs"):
                run.job(f"{job}-{pool}", **{"pool": pool, **how})
    return history


def test_an_outage_opens_and_is_resolved_by_passes(history):
    finding, = work(work(history, 20), 5, **LOST).findings()
    assert (finding["kind"], finding["status"], finding["severity"]) == ("runner_outage", "open", "critical")
    assert (finding["subject"]["pools"], len(finding["evidence"])) == (["big"], 10)
    later, = work(history, 10).findings()
    assert (later["status"], later["id"]) == ("resolved", finding["id"])


def test_an_outage_with_no_known_message_and_what_changed_at_its_onset(history):
    work(history, 30, context={"image": "2026.01"})
    work(history, 5, outcome="fail", minutes=0.5, message="volume 7 is gone", context={"image": "2026.02"})
    finding, = history.findings()
    assert finding["kind"] == "runner_outage"
    assert "At the onset image changed from 2026.01 to 2026.02." in finding["details"]


def test_two_pools_down_together_are_one_outage_and_apart_are_two(history):
    both = ("arm", "big")
    work(work(work(history, 20, both), 4, both, **LOST), 30, both)
    work(work(history, 4, ["arm"], **LOST), 20, both)
    assert sorted(finding["subject"]["pools"] for finding in history.findings()) == [["arm"], ["arm", "big"]]


def test_a_pool_is_judged_across_repositories(history):
    work(history, 20)
    for repo in ("acme/one", "acme/two", "acme/three"):
        history.push(repo=repo, gap=5).job(pool="big", **LOST)
    finding, = history.findings()
    assert finding["subject"]["repos"] == ["acme/one", "acme/three", "acme/two"]


def test_across_repositories_a_pool_and_one_of_its_runners_are_told_apart(history):
    def jobs(count, is_lost):
        for index in range(count):
            runner = f"box-{index % 7}"
            run = history.push(repo=f"acme/app{index % 8}", gap=3)
            run.job(pool="big", runner=runner, **LOST if is_lost(runner) else {})

    jobs(112, lambda _: False)
    jobs(56, lambda runner: runner == "box-2")
    assert [(each["kind"], len(each["subject"]["repos"])) for each in history.findings()] == [("bad_runner", 8)]
    jobs(224, lambda _: False)
    jobs(24, lambda _: True)
    assert [each["figures"]["failed"] for each in history.findings() if each["kind"] == "runner_outage"] == [24]


def test_isolated_blips_are_no_outage(history):
    for _ in range(4):
        work(history, 40).pull().job("build-big", pool="big", **LOST)
    assert history.findings() == []


def test_steady_blips_make_a_pool_unreliable(history):
    for _ in range(20):
        work(history, 9).pull().job("build-big", pool="big", **LOST)
    assert [(finding["kind"], finding["figures"]["jobs"]) for finding in history.findings()] == [
        ("unreliable_pool", 380)]


def test_a_bad_runner_in_a_pool_of_two(history):
    for index, run in enumerate(history.runs(80)):
        for number, job in enumerate(("build", "docs")):
            runner = f"box-{(index + number) % 2}"
            run.job(job, "fail" if runner == "box-1" and index >= 60 else "pass", runner=runner)
    finding, = history.findings()
    assert (finding["kind"], finding["subject"]["runners"], finding["status"]) == ("bad_runner", ["box-1"], "open")


def test_a_runner_that_fails_just_one_job(history):
    for index, run in enumerate(history.runs(60)):
        runner = f"box-{index % 4}"
        run.job("gpu", "fail" if runner == "box-1" else "pass", runner=runner)
        for job in ("build", "docs", "lint"):
            run.job(job, runner=runner)
    finding, = history.findings()
    assert (finding["kind"], finding["subject"]["jobs"]) == ("bad_runner", ["gpu"])
    assert (finding["figures"]["failed"], finding["figures"]["jobs"]) == (15, 15)
    assert finding["figures"]["peers_passed"] == finding["figures"]["peers_ran"] > 40


def test_one_job_still_waiting_in_a_small_pool_is_a_backlog(history):
    work(history, 10).push().job(pool="big", outcome="queued", runner=None, started_at=None, finished_at=None)
    assert history.findings("--now", stamp(history.minute + 10)) == []
    finding, = history.findings("--now", stamp(history.minute + 45))
    assert (finding["kind"], finding["status"], finding["subject"]["pools"]) == ("queue_backlog", "open", ["big"])


def test_a_pool_that_is_always_slow_to_start_has_no_backlog(history):
    for run in history.runs(30):
        run.job(started_at=stamp(history.minute + 50), minutes=60)
    history.push().job(outcome="queued", runner=None, started_at=None, finished_at=None)
    assert history.findings("--now", stamp(history.minute + 55)) == []
