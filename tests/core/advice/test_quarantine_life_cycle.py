"""An entry's date, deadline, owner and link; its alerts; and the marks of fixes."""

import json

import harness
import pytest
from histories import TESTS, results, stamp
from team import LOG, Team, gist

FLAKY = TESTS[0]
DAY = 24 * 60


def entries(history, *flags, among="quarantine"):
    return json.loads(harness.run("quarantine", history.file, "--format", "json", *flags).stdout)[among]


def trunk(history, count, failing=(), tests=TESTS, gap=40):
    """Returns the commit of the first of these runs."""
    runs = [history.push(gap=gap).job(platform="linux", **results(failing, tests)) for _ in range(count)]
    return runs[0].fields["commit"]


def flake_on_trunk(history, times=1, test=FLAKY):
    for _ in range(times):
        history.push().job(platform="linux", url=f"https://ci.example.com/{history.minute}",
                           **results({test: "reset"})).job(platform="linux", attempt=2, **results())
        trunk(history, 3)
    return history


@pytest.fixture
def marks(tmp_path):
    (tmp_path / "marks.yaml").write_text("marks: []\n")
    return ["--marks", tmp_path / "marks.yaml"]


def test_an_entry_dates_from_the_flake_with_which_it_had_cost_enough(history):
    flake_on_trunk(history, 2)
    third = history.minute + 40
    flake_on_trunk(history, 4)
    [entry] = entries(history)
    assert (entry["since"], entry["deadline"]) == (stamp(third + 10), stamp(third + 10 + 30 * DAY))
    assert (entry["overdue"], entry["link"]) == (False, f"https://ci.example.com/{history.minute - 120}")
    assert entries(history, "--now", stamp(31 * DAY))[0]["overdue"]

    trunk(history, entry["passes_left"] - 1)
    assert entries(history)[0]["passes_left"] == 1
    trunk(history, 1)
    assert not entries(history) and entries(history, among="earned_back")[0]["test"] == FLAKY
    relapse = history.minute + 40
    assert entries(flake_on_trunk(history))[0]["since"] == stamp(relapse + 10)


def test_a_mark_gives_the_date_reason_owner_deadline_and_link(history, marks):
    trunk(history, 5)
    harness.run("mark", FLAKY, "--as", "flaky", "--owner", "@acme/io", "--link", "https://example.com/7", "--note",
                "it races", "--deadline", "2d", "--now", stamp(100), *marks)
    [entry] = entries(history, *marks)
    assert [entry[key] for key in ("since", "reason", "owners", "deadline", "link")] == [
        stamp(100), "it is marked as flaky: it races", ["@acme/io"], stamp(100 + 2 * DAY), "https://example.com/7"]
    page = harness.run("quarantine", history.file, "--now", stamp(3 * DAY), *marks).stdout
    assert "overdue" in page and "@acme/io" in page and page.count("https://example.com/7") == 1


@pytest.mark.parametrize("is_marked_flaky", [False, True])
def test_passes_count_from_the_fix(history, marks, is_marked_flaky):
    old = trunk(history, 1)
    flake_on_trunk(history, 6)
    if is_marked_flaky:
        harness.run("mark", FLAKY, "--as", "flaky", *marks)
    fix = trunk(history, 2)
    history.pull(base_commit=fix).job(platform="linux", **results())
    history.pull(base_commit=old).job(platform="linux", **results({FLAKY: "reset"})).job(
        platform="linux", attempt=2, **results())
    said = json.loads(harness.run("mark", FLAKY, history.file, "--fixed", fix, "--format", "json", *marks).stdout)
    assert (said["passes"], said["fix"]["state"]) == (3, "counting")
    trunk(history, said["passes_left"] - 1)
    assert "needs 1 more pass\n" in harness.run("quarantine", history.file, *marks).stdout
    trunk(history, 1)
    assert not entries(history, *marks)
    assert entries(history, *marks, among="earned_back")[0]["fix"] == {"commit": fix, "state": "proven"}

    [entry] = entries(flake_on_trunk(history), *marks)
    assert entry["fix"]["state"] == "not_fixed" and entry["passes_left"] > 0
    assert f"{fix} did not fix it" in harness.run("quarantine", history.file, *marks).stdout


def test_a_fix_waits_for_the_trunk(history, marks):
    change = flake_on_trunk(history, 6).pull().job(platform="linux", **results())
    said = harness.run("mark", FLAKY, history.file, "--fixed", change.fields["commit"], *marks).stdout
    assert "has not run on the trunk yet" in " ".join(said.split())
    assert entries(history, *marks)[0]["fix"]["state"] == "waiting"


@pytest.mark.parametrize("arguments, error", [
    ([FLAKY], "give --as VERDICT, or --fixed COMMIT"),
    ([FLAKY, "--fixed", "HEAD"], "is no commit"),
    (["4242", "--fixed", "abcdef1"], "only a test"),
    ([FLAKY, "--fixed", "abcdef1", "--as", "flaky"], "excludes"),
    ([FLAKY, "--as", "infra", "--owner", "me"], "marked as flaky"),
    ([FLAKY, "--as", "flaky", "--link", "PROJ-7"], "must start with https://"),
    ([FLAKY, "--as", "flaky", "--deadline", "soon"], "--deadline"),
])
def test_a_bad_mark_is_refused(marks, arguments, error):
    assert error in harness.run("mark", *arguments, *marks, status=2).stderr
    assert marks[1].read_text() == "marks: []\n"


def test_a_test_that_has_stopped_running_is_not_listed(history):
    flake_on_trunk(history, 6)
    trunk(history, 12, tests=TESTS[1:], gap=DAY)
    done = harness.run("quarantine", history.file)
    assert FLAKY not in done.stdout and "1 flaky test has stopped running" in done.stderr
    trunk(history, 1)
    assert [entry["test"] for entry in entries(history)] == [FLAKY]


@harness.needs_shared
def test_ratis_lists_only_tests_that_still_run():
    file = harness.SHARED / "data/ratis/history.jsonl.gz"
    listed = harness.run("quarantine", file, "--for", "list").stdout.splitlines()
    assert "org.apache.ratis.netty.TestRaftWithNetty.testWithLoad" in listed
    assert [test for test in listed if harness.run("explain", test, file).stdout.startswith("Not seen")] == []


class Scans:
    def __init__(self, history, **config):
        self.history, self.team = history, Team(history.folder, rules=(), **config)
        self.team.records.clear()
        trunk(history, 10)
        self.news()

    def run(self, *arguments):
        return self.team.run(*arguments, "--now", stamp(self.history.minute + 30))

    def news(self, sink="log"):
        self.team.records.clear()
        self.team.add(*self.history.records)
        before = len(self.team.heard(sink))
        self.run("scan")
        return [gist(envelope) for envelope in self.team.heard(sink)[before:]]

    def entries(self):
        return json.loads(self.run("quarantine", "--format", "json").stdout)["quarantine"]


def test_entering_overstaying_and_leaving_are_one_alert_each(history, store):
    scans = Scans(history, quarantine={"alerts": True, "deadline": "10d"})
    flake_on_trunk(history, 6)
    assert scans.news() == [("quarantined", f"{FLAKY} is flaky on linux (in quarantine)")]
    assert scans.news() == []
    trunk(history, 2, gap=4 * DAY)
    assert scans.news() == []  # a reminder would be due
    trunk(history, 1, gap=3 * DAY)
    assert scans.news() == [("overdue", f"{FLAKY} is flaky on linux (overdue in quarantine)")]
    assert scans.news() == []
    scans.run("mark", FLAKY, "--fixed", trunk(history, 1))
    flake_on_trunk(history)
    assert [change for change, _ in scans.news()] == ["not_fixed"]
    trunk(history, 150)
    assert scans.news() == [("released", f"{FLAKY} is flaky on linux")]
    assert "has left the quarantine" in scans.team.heard()[-1]["finding"]["details"][0]
    assert scans.team.heard()[-1]["event"] == "resolved"
    trunk(history, 8, gap=DAY)
    assert scans.news() == []
    assert len({envelope["finding"]["id"] for envelope in scans.team.heard()}) == 1


def test_a_team_that_does_not_ask_hears_nothing_of_the_quarantine(history):
    scans = Scans(history)
    flake_on_trunk(history, 6)
    assert scans.news() == [("opened", f"{FLAKY} is flaky on linux")]
    scans.team.configure(quarantine={"alerts": True})
    assert [change for change, _ in scans.news()] == ["quarantined"]


def test_a_date_stays_when_its_flakes_leave_the_window(history):
    scans = Scans(history, window="10d")
    flake_on_trunk(history, 4)
    scans.news()
    [first] = scans.entries()
    for _ in range(4):
        trunk(history, 1, gap=6 * DAY)
        flake_on_trunk(history)
        scans.news()
        assert [entry["since"] for entry in scans.entries()] == [first["since"]]


def test_a_marked_test_with_no_finding_alerts_its_owner(history):
    scans = Scans(history, quarantine={"alerts": True}, sinks={"log": LOG, "io": {"type": "file", "path": "io.jsonl"}},
                  routes=[{"match": {"owner": "@acme/io"}, "to": ["io"]}, {"to": ["log"]}])
    scans.run("mark", FLAKY, "--as", "flaky", "--owner", "@acme/io", "--until", "2d")
    assert scans.news("io") == [("quarantined", f"{FLAKY} is flaky (in quarantine)")]
    assert FLAKY in scans.run("explain", scans.team.heard("io")[0]["finding"]["id"]).stdout
    assert "Wrote" in scans.run("report", "--html", history.folder / "report.html").stdout
    flake_on_trunk(history, 6)
    assert scans.news("io") == []
    assert len(scans.team.incidents()) == 1 and scans.team.heard() == []


@pytest.mark.parametrize("flakes", [0, 1])
def test_a_mark_that_ends_is_a_release(history, flakes):
    scans = Scans(history, quarantine={"alerts": True})
    scans.run("mark", FLAKY, "--as", "flaky", "--until", "2d")
    flake_on_trunk(history, flakes)
    scans.news()
    trunk(history, 3, gap=DAY)
    assert scans.news() == [("released", f"{FLAKY} is flaky")]


def test_tests_that_flake_together_stay_one_incident_when_their_finding_goes(history):
    scans = Scans(history, quarantine={"alerts": True}, window="10d")
    for _ in range(4):
        history.push().job(**results(dict.fromkeys(TESTS[:3], "reset"))).job(attempt=2, **results())
        history.push().job(**results())
    assert [change for change, _ in scans.news()] == ["quarantined"]
    for _ in range(4):
        history.push(gap=3 * DAY).job(**results())
    assert [change for change, _ in scans.news()] == ["released"]
    assert scans.team.incidents() == []


def test_a_test_that_stops_running_is_released_once(history):
    scans = Scans(history, quarantine={"alerts": True})
    flake_on_trunk(history, 6)
    scans.news()
    changes = []
    for _ in range(2):
        trunk(history, 10, tests=TESTS[1:], gap=DAY)
        changes += scans.news()
        assert scans.entries() == []
        trunk(history, 1)
        changes += scans.news()
    assert [change for change, _ in changes] == ["released"]


def test_passing_alone_does_not_let_a_test_out(history):
    [entry] = entries(flake_on_trunk(history, 6))
    trunk(history, 3 * entry["passes_left"], tests=[FLAKY])
    assert entries(history)[0]["passes_left"] == entry["passes_left"]
    trunk(history, entry["passes_left"])
    assert not entries(history)


def test_three_flakes_in_one_order_are_not_made_good_in_another_or_by_a_skip(history):
    polluter = TESTS[5]
    bad = [polluter, *(name for name in TESTS if name != polluter)]
    for _ in range(3):
        trunk(history, 3)
        history.push().job(platform="linux", **results({FLAKY: "stale"}, bad)).job(
            platform="linux", attempt=2, **results())
    trunk(history, 60)
    for _ in range(60):
        skipping = results(tests=bad)
        skipping["tests"][0]["outcome"] = "skip"
        history.push().job(platform="linux", **skipping)
    [entry] = entries(history)
    assert entry["passes"] == 0
    trunk(history, entry["passes_left"], tests=bad)
    assert not entries(history)
