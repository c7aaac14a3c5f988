"""The parts of the authors' test kit that the templates do not use."""

from harness import BUILD, PROGRAM
from installing import call


def probe(mode, plugins, status=0):
    return call(BUILD / "test_plugins/bench_probe", mode, status=status,
                env={"FLAKECAST_PROGRAM": str(PROGRAM), "FLAKECAST_PLUGIN_DIR": str(BUILD / "test_plugins" / plugins)})


def test_verdicts_show_a_plugins_clue():
    assert probe("verdicts", "probes") == "3 upload witness\n"


def test_fetch_gives_a_sources_records():
    assert probe("fetch", "feeds") == "0 fail\n1 fail\n"


def test_a_failed_expectation_gives_its_line_and_both_values():
    assert probe("fail", "probes", status=1).endswith('bench_probe.cpp:6: expected "PFP", but got "PP"\n')
