"""Plugins that were built against the first release go on working."""

import re
import subprocess

import pytest
from harness import BUILD, ROOT, findings
from team import Team, at

RELEASE = "e75902e"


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


def test_no_new_member_lies_in_an_old_struct_s_padding(tmp_path):
    frozen = declarations(ROOT / "tests/support/plugins/frozen/abi.h")
    today = declarations(ROOT / "core/sdk/include/flakecast/abi.h")
    added = {name: [re.search(r"(\w+)\)\(|(\w+)$", member.removesuffix(" FC_OR_ZERO"))
                    for member in today[name][len(members):] if "unused" not in member]
             for name, members in frozen.items() if not members[0].startswith("FC_")}
    firsts = {name: members[0][1] or members[0][2] for name, members in added.items() if members}
    assert "fc_record" in firsts

    def printed(folder, expressions):
        lines = "".join(f'printf("%zu ", {expression});' for expression in expressions)
        source = f'#include <stdio.h>\n#include "abi.h"\nint main(void) {{ {lines} }}'
        subprocess.run(["cc", "-xc", "-", "-I", ROOT / folder, "-o", tmp_path / "sizes"], input=source, text=True,
                       check=True)
        return map(int, subprocess.check_output(tmp_path / "sizes").split())

    sizes = printed("tests/support/plugins/frozen", [f"sizeof({name})" for name in firsts])
    offsets = printed("core/sdk/include/flakecast", [f"offsetof({name}, {member})" for name, member in firsts.items()])
    assert [name for name, size, offset in zip(firsts, sizes, offsets) if offset < size] == []


RELEASED_PLUGINS = """
#include <flakecast/plugin.hpp>
using namespace flakecast;

struct Letters : Source {
  static PluginInfo info() { return {"letters", "A run for each P or F"}; }
  int recognise(const Input& input) override { return input.head().starts_with("PF") ? 100 : 0; }
  void read(const Input& input, const Host& host) override {
    TableBuilder batch;
    for (const char letter : input.read_all(100)) {
      Record record{};
      record.run_id = batch.name(std::to_string(batch.size()));
      record.job = batch.name("unit");
      record.finished_at = 1770000000 + 3600 * batch.size();
      record.outcome = letter == 'P' ? outcome::pass : outcome::fail;
      batch.add(record, {{{batch.test("test_total"), record.outcome, 0, 0}}});
    }
    host.emit(batch);
  }
};

struct Echo : Detector {
  static PluginInfo info() { return {"echo", "Tells what it sees"}; }
  void detect(const History& history, const Host& host) override {
    std::string title;
    for (const Sequence& sequence : history.sequences()) title += history.letters(sequence);
    const RecordId last = history.verdicts().back().record;
    title += " " + history.test_title(history.tests_of(*history.verdict_of(last)).front().test);
    host.emit(Finding{.kind = "echo", .title = title, .records = {last}});
  }
};

FLAKECAST_PLUGINS(Letters, Echo)
"""


def test_a_source_and_a_detector_built_on_the_released_sdk_work(tmp_path):
    sdk = subprocess.run(["git", "-C", ROOT, "archive", RELEASE, "core/sdk"], capture_output=True)
    if sdk.returncode:
        pytest.skip("this checkout has no history back to the release")
    subprocess.run(["tar", "-xC", tmp_path], input=sdk.stdout, check=True)
    sources = ["plugin", "options", "finding", "history", "table", "table_builder", "text"]
    (tmp_path / "released.cpp").write_text(
        RELEASED_PLUGINS + "".join(f'#include "core/sdk/src/{name}.cpp"\n' for name in sources))
    subprocess.run(["c++", "-std=c++20", "-shared", "-fPIC", "-fvisibility=hidden", "-Icore/sdk/include",
                    "released.cpp",
                    "-o", "released.so", "-Wl,--no-undefined", "-lfmt"], cwd=tmp_path, check=True)
    (tmp_path / "letters").write_text("PFPPF")
    [finding] = findings(tmp_path / "letters", "--plugin-dir", tmp_path, kind="echo")
    assert finding["title"] == "PFPPF test_total"
