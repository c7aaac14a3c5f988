"""The .deb, the .tar.gz, and the GitHub Action that installs the latter."""

import json
import platform
import re
import shutil
import tarfile

import pytest
from actions_runner import CLOUD, Runner, Sites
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
    manual = prefix / "share/doc/flakecast/docs"
    pages = "".join(page.read_text() for page in manual.glob("*.md"))
    links = re.findall(r"]\((\.\./(?:config|rules|schemas)[^)#]*)", pages)
    assert links and all((manual / link).resolve(strict=True).is_relative_to(prefix) for link in links)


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


def play_action(folder, files, inputs):
    with Sites() as sites:
        sites.files, sites.tokens[CLOUD], sites.readers = files, {"a-token"}, {"a-token"}
        runner = Runner(folder, sites, machine=platform.machine())
        runner.action({"token": "a-token", **inputs})
    return runner


def test_the_action_installs_its_own_release_and_passes_on_the_status(packages, tmp_path):
    shutil.copy(ROOT / "demo/history.jsonl.gz", tmp_path / "my $(history).gz")
    runner = play_action(tmp_path, {file.name: file.read_bytes() for file in packages.glob("flakecast*")},
                         {"args": "scan 'my $(history).gz'\n--fail-on critical"})
    assert runner.status == 1 and "Upload regression" in runner.output


def test_the_action_refuses_a_damaged_download(packages, tmp_path):
    runner = play_action(tmp_path, {file.name: file.read_bytes()[:1000] for file in packages.glob("*.tar.gz*")}, {})
    assert runner.status == 1 and "FAILED" in runner.output
    assert not (tmp_path / "path").exists()


# What Ubuntu 22.04 has. A library, or a function of libcurl, is added here once it is known to be there.
SYSTEM_LIBRARIES = ("ld-linux libarchive.so.13 libbrotlidec.so.1 libbrotlienc.so.1 libc.so.6 libcrypto.so.3 "
                    "libcurl.so.4 libgcc_s.so.1 libm.so.6 libpq.so.5 libsqlite3.so.0 libssl.so.3 libstdc++.so.6 "
                    "libz.so.1").split()
NEWEST_VERSIONS = {"GLIBC": (2, 35), "GLIBCXX": (3, 4, 30), "CXXABI": (1, 3, 13), "OPENSSL": (3, 0, 0)}
CURL_FUNCTIONS = (r"curl_(easy_(cleanup|escape|getinfo|init|perform|reset|setopt|strerror|unescape)|free|getdate"
                  r"|mime_\w+|slist_(append|free_all)|url|url_(cleanup|get|set))")
LAST_CURL_OPTION = 315


@pytest.fixture(scope="module")
def archived_binaries(packages, tmp_path_factory):
    folder = tmp_path_factory.mktemp("archive")
    call("tar", "--extract", "--strip-components=1", "--file", *packages.glob("*.tar.gz"), cwd=folder)
    return [folder / "bin/flakecast", *(file for file in folder.rglob("*.so*") if file.suffix != ".copyright")]


def test_the_archive_needs_only_the_libraries_of_ubuntu_22_04(archived_binaries):
    headers, brought = call("objdump", "-p", *archived_binaries), [file.name for file in archived_binaries]
    assert [name for name in re.findall(r"NEEDED +(\S+)", headers)
            if not name.startswith((*SYSTEM_LIBRARIES, *brought))] == []
    for library, newest in NEWEST_VERSIONS.items():
        assert max(tuple(map(int, version.split(".")))
                   for version in re.findall(rf" {library}_([\d.]+)\n", headers)) <= newest, library


def test_the_archive_calls_only_functions_of_libcurl_7_81(archived_binaries):
    called = set(re.findall(r" U (curl_\w+)", call("nm", "--dynamic", *archived_binaries)))
    assert called and [name for name in called if not re.fullmatch(CURL_FUNCTIONS, name)] == []


def test_the_sources_set_only_options_of_libcurl_7_81():
    """An older libcurl goes on without an option that it does not know."""
    header = call("g++", "-E", "-x", "c++", "-", input="#include <curl/curl.h>\n")
    numbers = dict(re.findall(r"\b(CURLOPT_\w+)[^=;{}]*?=\s*\d+\s*\+\s*(\d+)", re.sub(r"(?m)^#.*", "", header)))
    used = {name for folder in ("core", "plugins") for file in (ROOT / folder).rglob("*.[ch]pp")
            for name in re.findall(r"CURLOPT_\w+", file.read_text())}
    assert used and [name for name in used if int(numbers[name]) > LAST_CURL_OPTION] == []
