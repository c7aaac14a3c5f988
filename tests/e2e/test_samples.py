"""Real pages, alone and together, against their model-labelled readings."""

from collections import Counter

import harness
import pytest

pytestmark = harness.needs_shared

SAMPLES = harness.SHARED / "samples"
EVENTS = SAMPLES / "kernel-events.txt"
MAC_COMPONENTS = ["ggml-attn", "ggml-gated-delta-net", "ggml-norm", "ggml-quantization", "topk"]


def causes(*inputs):
    return Counter(line["verdict"] for line in harness.verdicts(*inputs))


@pytest.mark.parametrize("inputs", [[EVENTS], sorted(SAMPLES.glob("*.txt"))], ids=["alone", "with the rest"])
def test_the_events_table(inputs):
    regression, = harness.findings(*inputs, kind="upload_regression")
    subject = regression["subject"]
    assert (subject["platforms"], subject["components"]) == (["mac"], MAC_COMPONENTS)
    assert (subject["step"], regression["status"]) == ("Upload kernel to Hub", "resolved")
    assert (regression["first_seen"], regression["last_seen"]) == ("2026-09-18T09:08:19Z", "2026-09-18T09:13:21Z")
    assert any("builder_rev" in detail and "not the suspect" in detail for detail in regression["details"])

    unshipped = harness.findings(*inputs, kind="unshipped_release")
    assert sorted((f["subject"]["components"], f["subject"]["platforms"], f["status"]) for f in unshipped) == [
        (["flash-attn3"], ["linux"], "open"), (MAC_COMPONENTS, ["mac"], "open"), (["liger-kernels"], ["linux"], "open")]
    assert all("as of 2026-10-06" in " ".join(finding["details"]) for finding in unshipped)

    masked, = harness.findings(*inputs, kind="masked_failure")
    assert (masked["subject"]["job"], masked["subject"]["run_id"]) == ("report-status", "35325264308")


def test_the_events_table_has_nothing_more_than_one_remark():
    rest = [finding for finding in harness.findings(EVENTS)
            if finding["kind"] not in ("upload_regression", "unshipped_release", "masked_failure")]
    assert [(f["severity"], f["evidence"][0]["run_id"]) for f in rest] == [("info", "34867923509")]
    assert set(causes(EVENTS)) == {"broken", "unknown", "upload", "cancelled"}


def test_a_run_that_got_no_runners():
    page = SAMPLES / "run-no-runners.txt"
    outage, = harness.findings(page)
    assert (outage["kind"], outage["subject"]["pools"]) == ("runner_outage", ["linux.4xlarge", "linux.arm64.2xlarge"])
    assert "first_seen" not in outage
    assert causes(page) == {"infra": 8, "collateral": 8}


def test_a_superseded_run():
    page = SAMPLES / "run-superseded.txt"
    assert (harness.findings(page), causes(page)) == ([], {"superseded": 14})


def test_a_superseded_run_with_a_stuck_runner():
    page = SAMPLES / "run-superseded-stuck-runner.txt"
    finding, = harness.findings(page)
    assert finding["severity"] == "info" and "iree-mi300-5" in finding["title"]
    assert causes(page) == {"superseded": 18}


def test_a_run_list_without_outcomes():
    page = SAMPLES / "run-list.txt"
    assert harness.findings(page) == []
    assert "HTML" in harness.run("scan", page).stdout


def test_all_five_in_one_call_give_the_sum_of_their_readings():
    pages = sorted(SAMPLES.glob("*.txt"))
    assert causes(*pages) == sum((causes(page) for page in pages), Counter())
    assert sorted(f["id"] for f in harness.findings(*pages)) == sorted(
        f["id"] for page in pages for f in harness.findings(page))
