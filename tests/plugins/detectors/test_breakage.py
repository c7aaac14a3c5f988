import random
import uuid

from histories import TESTS, results


def test_a_breakage_names_its_tests_and_the_suspect_commits(history):
    good = history.calm().push().tests()
    bad = history.push().tests(TESTS[10:12])
    for _ in range(3):
        history.pull().tests(TESTS[10:12])
    finding, = history.findings()
    assert (finding["kind"], finding["status"], finding["severity"]) == ("breakage", "open", "critical")
    assert (finding["subject"]["tests"], len(finding["evidence"])) == (TESTS[10:12], 12)
    assert finding["subject"]["commit_range"] == f"{good.fields['commit']}..{bad.fields['commit']}"

    history.pull().tests()
    assert history.findings()[0]["status"] == "open", "one change that passes may hold the fix"
    history.push().tests()
    assert history.findings()[0]["status"] == "resolved"


def test_jobs_broken_by_one_commit_are_one_breakage(history):
    for index, run in enumerate(history.runs(60)):
        for job in ("clang", "gcc", "msvc"):
            run.job(job, "fail" if 30 <= index < 39 else "pass", pool=job)
        run.job("docs", pool="clang")
    finding, = history.findings()
    assert (finding["kind"], finding["subject"]["jobs"]) == ("breakage", ["clang", "gcc", "msvc"])


def test_a_test_that_breaks_twice_has_two_breakages(history):
    for _ in range(2):
        history.calm()
        for run in history.runs(3):
            run.tests([TESTS[10]])
    first, second = history.findings()
    assert (first["status"], second["status"]) == ("open", "resolved") and first["id"] != second["id"]


def test_one_commit_that_breaks_several_components_is_one_breakage(history):
    for index in range(25):
        run = history.push()
        for component in "abc":
            run.job(f"test {component}", "pass" if index < 20 else "fail", component=component)
    finding, = history.findings()
    assert (finding["kind"], finding["subject"]["components"]) == ("breakage", ["a", "b", "c"])


def test_silence_mends_nothing_but_a_job_that_is_dropped_is_over(history):
    for index in range(24):
        history.push().job("old", "pass" if index < 20 else "fail").job("docs")
    assert history.findings("--now", "2027-01-01T00:00:00Z", kind="breakage")[0]["status"] == "open"
    for _ in range(5):
        history.push().job("docs")
    assert history.findings(kind="breakage")[0]["status"] == "resolved"


def test_a_topic_branch_with_a_release_like_name_is_no_trunk(history):
    history.calm()
    for _ in range(4):
        history.push("support-unicode").tests([TESTS[0]])
    assert history.findings() == []


def test_like_findings_of_two_repositories_say_which_is_which(history):
    for index in range(24):
        for repo in ("acme/one", "acme/two"):
            history.push(repo=repo).job(outcome="pass" if index < 20 else "fail")
    assert sorted(finding["title"] for finding in history.findings()) == [
        "Breakage on main: test (acme/one)", "Breakage on main: test (acme/two)"]


def test_it_is_over_once_the_changes_that_it_failed_pass_on_a_rerun(history):
    history.calm()
    runs = [history.pull(gap=1).job(platform="linux", **results([TESTS[3]])) for _ in range(6)]
    assert [finding["status"] for finding in history.findings(kind="breakage")] == ["open"]
    for run in runs:
        run.job(platform="linux", attempt=2, **results())
    assert [finding["status"] for finding in history.findings(kind="breakage")] == ["resolved"]


def test_each_of_two_tests_that_differ_only_in_a_random_id_has_its_message_counted(history):
    luck = random.Random(1)
    for index in range(40):
        names = [f"t.py::test_upload[{uuid.UUID(int=luck.getrandbits(128))}]" for _ in range(2)]
        messages = dict(zip(names, ["KeyError: apple", "ValueError: pear"], strict=True))
        history.push().job(**results(messages if 20 <= index < 30 else (), names))
    finding, = history.findings(kind="breakage")
    assert "Message (10 of 20): " in " ".join(finding["details"])
