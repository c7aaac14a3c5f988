"""The .deb, the .tar.gz, and the GitHub Action that installs the latter."""

import json
import re
import shutil
import tarfile

import pytest
import yaml
from harness import BUILD, ROOT, scan
from installing import call


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("packages")
    call("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", folder)
    return folder


def check_installation(prefix):
    """It gives the build's findings, and no file of it leads back to the build."""
    demo = prefix / "share/flakecast/demo/history.jsonl.gz"
    found = json.loads(call("flakecast", "scan", demo, "--format", "json", prefix=prefix, cwd="/"))["findings"]
    assert found and found == scan(demo)["findings"]
    plugins = json.loads(call("flakecast", "plugins", "list", "--format", "json", prefix=prefix, cwd="/"))
    assert all(plugin["file"].startswith(str(prefix)) for plugin in plugins)
    files = [file for file in prefix.rglob("*") if not file.is_dir()]
    assert [file for file in files if file.is_symlink() or bytes(BUILD) in file.read_bytes()] == []
    for file in [prefix / "bin/flakecast", *prefix.glob("lib/flakecast/plugins/*")]:
        searched = re.findall(r"R(?:UN)?PATH +(.*)", call("objdump", "-p", file))
        assert searched in ([], ["$ORIGIN/../lib/flakecast/runtime"])
    for file in ("include/flakecast/abi.h", "lib/cmake/flakecast/flakecastConfig.cmake", "share/man/man1/flakecast.1",
                 "share/bash-completion/completions/flakecast", "share/doc/flakecast/docs/tutorial.md"):
        assert (prefix / file).stat().st_size > 0


def test_the_deb(packages, tmp_path):
    [deb] = packages.glob("*.deb")
    call("dpkg-deb", "-x", deb, tmp_path)
    check_installation(tmp_path / "usr")
    assert not (tmp_path / "usr/lib/flakecast/runtime").exists()
    depends = call("dpkg-deb", "-f", deb, "Depends")
    assert all(library in depends for library in ("libcurl", "libgumbo", "libre2", "libsqlite3"))
    assert "libfmt-dev" in call("dpkg-deb", "-f", deb, "Recommends")


def test_the_moved_archive_uses_the_libraries_that_it_brings(packages, tmp_path):
    [archive] = packages.glob("*.tar.gz")
    with tarfile.open(archive) as tar:
        tar.extractall(tmp_path / "first")
    prefix = next((tmp_path / "first").iterdir()).rename(tmp_path / "moved")
    check_installation(prefix)
    loaded = re.findall(r"calling init: (\S+)", call("flakecast", "plugins", "list", prefix=prefix,
                                                     env={"LD_DEBUG": "libs"}))
    for library in ("libfmt", "libgumbo", "libsimdjson"):
        assert [file.startswith(str(prefix)) for file in loaded if library in file] == [True]
        assert list(prefix.glob(f"lib/flakecast/runtime/{library}*.copyright"))


ACTION_STEPS = yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"]
EXPRESSIONS = {"github.action_repository": "example/flakecast", "github.action_ref": "v1.2.3", "inputs.version": "",
               "inputs.token": "a-token", "inputs.args": "scan 'my $(history).gz'\n--fail-on critical"}


def play(step, folder, prefix, status):
    """Runs a step of action.yml as a runner would."""
    env = {key: EXPRESSIONS[text.strip("${} ")] for key, text in step["env"].items()}
    env.update(RUNNER_TEMP=str(folder), GITHUB_PATH=str(folder / "path"), GITHUB_ACTION_PATH=str(ROOT))
    return call("bash", "-eo", "pipefail", "-c", step["run"], cwd=folder, prefix=prefix, env=env, status=status)


def play_install(folder, release, status=0):
    """With a `gh` that serves the files of `release`."""
    (folder / "bin").mkdir()
    (folder / "bin/gh").write_text(f'#!/bin/sh\necho "$GH_TOKEN $*" > {folder}/asked\ncp {release}/*.tar.gz* .\n')
    (folder / "bin/gh").chmod(0o755)
    return play(ACTION_STEPS[0], folder, folder, status)


def test_the_action_installs_its_own_release_and_passes_on_the_status(packages, tmp_path):
    play_install(tmp_path, packages)
    assert (tmp_path / "asked").read_text().startswith("a-token release download v1.2.3 --repo example/flakecast ")
    shutil.copy(ROOT / "demo/history.jsonl.gz", tmp_path / "my $(history).gz")
    prefix = (tmp_path / "path").read_text().removesuffix("/bin\n")
    assert "Upload regression" in play(ACTION_STEPS[1], tmp_path, prefix, status=1)


def test_the_action_refuses_a_damaged_download(packages, tmp_path):
    (tmp_path / "release").mkdir()
    for file in packages.glob("*.tar.gz*"):
        (tmp_path / "release" / file.name).write_bytes(file.read_bytes()[:1000])
    assert "FAILED" in play_install(tmp_path, tmp_path / "release", status=1)
    assert not (tmp_path / "path").exists()
