"""Plugins that were built against the first release go on working."""

import re

from harness import BUILD, ROOT
from team import Team, at


def declarations(header):
    """Each struct and enum, as the list of its members."""
    code = re.sub(r"/\*.*?\*/", "", header.read_text(), flags=re.S)
    return {name: [" ".join(member.split()) for member in body.split("," if kind == "enum" else ";") if member.strip()]
            for kind, name, body in re.findall(r"typedef (struct|enum) (\w+) \{(.*?)\}", code, re.S)}


def test_the_header_has_only_been_appended_to():
    frozen = declarations(ROOT / "tests/support/plugins/frozen/abi.h")
    today = declarations(ROOT / "core/sdk/include/flakecast/abi.h")
    assert "fc_plugin" in frozen
    assert {name: today[name][:len(members)] for name, members in frozen.items()} == frozen
    # These lie inside other structs, so they cannot grow at all.
    for name in ("fc_str", "fc_array", "fc_range", "fc_weights", "fc_failure_text"):
        assert today[name] == frozen[name]


def test_a_frozen_source_detector_and_sink_work_together(tmp_path):
    (tmp_path / "rack.txt").write_text("frozen compile")
    team = Team(tmp_path, rules=(), plugin_dirs=[str(BUILD / "test_plugins/frozen")],
                sources=[{"type": "frozen", "path": "rack.txt"}], sinks={"mine": {"type": "frozen"}})
    assert '"title":"compile, says frozen"' in team.run("scan", "--now", at(2)).stderr
    [incident] = [incident for incident in team.incidents() if incident["kind"] == "frost"]
    assert incident["evidence"][0]["finished_at"] == at(1)
