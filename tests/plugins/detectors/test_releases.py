FAILED_UPLOAD = {"outcome": "fail", "step": "Upload wheel"}


def release(history, component, mac=None, **fields):
    run = history.run(event="release", workflow="release", publishes=True, component=component)
    return run.job("ship", platform="linux").job("ship", platform="mac", **(mac or {}), **fields)


def test_an_upload_regression_has_its_last_good_first_bad_and_difference(history):
    good = release(history, "a", context={"tool": "1.0", "python": "3.11"})
    bad = [release(history, name, FAILED_UPLOAD, context={"tool": "2.0", "python": python})
           for name, python in (("b", "3.11"), ("c", "3.12"), ("d", "3.11"))]
    finding, = history.findings(kind="upload_regression")
    assert (finding["status"], finding["severity"]) == ("open", "critical")
    subject = finding["subject"]
    assert (subject["platforms"], subject["components"], subject["step"]) == (["mac"], ["b", "c", "d"], "Upload wheel")
    details = " ".join(finding["details"])
    assert f"Last good: commit {good.fields['commit'][:7]}" in details
    assert f"First bad: commit {bad[0].fields['commit'][:7]}" in details
    assert "tool changed from 1.0 to 2.0" in details and "python (3.11 and 3.12), so that is not the suspect" in details


def test_only_a_release_on_that_platform_resolves_it(history):
    for name in "abc":
        release(history, name, FAILED_UPLOAD)
    history.pull(workflow="release").job("ship", platform="mac")
    assert history.findings(kind="upload_regression")[0]["status"] == "open"
    release(history, "d")
    assert history.findings(kind="upload_regression")[0]["status"] == "resolved"
    assert history.findings(kind="unshipped_release")[0]["subject"]["components"] == ["a", "b", "c"]


def test_one_failed_upload_is_no_regression_but_did_not_ship_until_it_is_made_good(history):
    run = release(history, "a", FAILED_UPLOAD)
    finding, = history.findings()
    assert (finding["kind"], finding["subject"]["platforms"]) == ("unshipped_release", ["mac"])
    run.job("ship", platform="mac", attempt=2)
    assert history.findings(kind="unshipped_release") == []


def test_a_cancelled_release_is_no_failure_and_makes_nothing_good(history):
    release(history, "a", {"outcome": "cancelled"})
    assert history.findings() == []
    release(history, "a", FAILED_UPLOAD)
    release(history, "a", {"outcome": "cancelled"})
    assert [finding["kind"] for finding in history.findings()] == ["unshipped_release"]


def test_a_failed_job_in_a_green_run_is_masked_unless_a_re_run_made_it_green(history):
    history.push(run_outcome="pass").job("retried", "fail").job("retried", attempt=2)
    run = history.push(run_outcome="pass").job().job("report", "fail")
    finding, = history.findings(kind="masked_failure")
    assert (finding["subject"]["job"], finding["subject"]["run_id"]) == ("report", run.id)
