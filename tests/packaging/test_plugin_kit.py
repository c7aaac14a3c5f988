"""An author's first hour, against an installation that has been moved."""

import json
import re
import shutil

import pytest
from harness import ROOT
from installing import call, install


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kit")
    return install(folder / "first").rename(folder / "moved here")


def build(project, prefix):
    call("cmake", "-B", "build", cwd=project, prefix=prefix)
    assert "warning" not in call("cmake", "--build", "build", cwd=project)


def own_plugins(project, prefix):
    listed = json.loads(call("flakecast", "plugins", "list", "--plugin-dir", project / "build", "--format", "json",
                             prefix=prefix))
    return [(plugin["kind"], plugin["name"]) for plugin in listed if plugin["file"].startswith(str(project))]


@pytest.mark.parametrize("kind", ["detector", "source", "sink"])
def test_a_new_plugin_builds_passes_its_tests_and_loads(tmp_path, prefix, kind):
    call("flakecast", "plugins", "new", kind, "my-own", cwd=tmp_path, prefix=prefix)
    project = tmp_path / "my-own"
    [commands] = re.findall(r"```sh\n(.*?)```", (project / "README.md").read_text(), re.S)
    output = call("bash", "-ec", commands, cwd=project, prefix=prefix, env={"CXXFLAGS": "-Wall -Wextra -Werror"})
    assert "100% tests passed, 0 tests failed out of 1" in output
    assert own_plugins(project, prefix) == [(kind, "my-own")]

    (project / "build/my-own.so").unlink()
    assert "flakecast exited with status" in call("ctest", "--output-on-failure", cwd=project / "build", status=8)


def test_a_plugin_in_plain_c(tmp_path, prefix):
    shutil.copy(ROOT / "tests/support/plugins/plain_c.c", tmp_path)
    (tmp_path / "CMakeLists.txt").write_text("""
        cmake_minimum_required(VERSION 3.25)
        project(plain C)
        find_package(flakecast REQUIRED)
        add_compile_definitions(MAJORS_AHEAD=0)
        flakecast_add_plugin(plain plain_c.c)""")
    build(tmp_path, prefix)
    assert own_plugins(tmp_path, prefix) == [("detector", "newest_red")]


def test_a_missing_requirement_is_named(tmp_path, prefix):
    call("flakecast", "plugins", "new", "sink", "mine", cwd=tmp_path, prefix=prefix)
    output = call("cmake", "-B", "build", "-DCMAKE_DISABLE_FIND_PACKAGE_fmt=ON", cwd=tmp_path / "mine", prefix=prefix,
                  status=1)
    assert "apt install libfmt-dev" in " ".join(output.split())


def test_the_tutorial(tmp_path, prefix):
    """Blocks with a title are files, `sh` blocks are run, and `text` blocks must be in what they printed."""
    script, expected = [], []
    for language, title, text in re.findall(r"```(\w+)(?: title=(\S+))?\n(.*?)```",
                                            (ROOT / "docs/tutorial.md").read_text(), re.S):
        if title:
            script.append(f"cat > {title} <<'END_OF_FILE'\n{text}END_OF_FILE\n")
        else:
            {"sh": script, "text": expected}[language].append(text)
    output = " ".join(call("bash", "-ec", "".join(script), cwd=tmp_path, prefix=prefix).split())
    assert len(expected) >= 3
    for line in "".join(expected).splitlines():
        assert " ".join(line.split()) in output
    alerts = [json.loads(line) for line in (tmp_path / "near_limit/alerts.jsonl").read_text().splitlines()]
    assert [(alert["event"], alert["finding"]["kind"]) for alert in alerts] == [("opened", "near_limit")]


def test_a_new_python_detector_passes_its_tests(tmp_path, prefix):
    call("flakecast", "plugins", "new", "detector", "my-rule", "--python", cwd=tmp_path, prefix=prefix)
    assert "Ran 2 tests" in call("python3", "-m", "unittest", cwd=tmp_path / "my-rule", prefix=prefix)
