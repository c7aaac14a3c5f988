"""Go, Jest, Playwright, Gradle and Maven write the reports of the history, and then run with the quarantine."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import harness
import pytest
from histories import results

RUNNERS = harness.ROOT / "build/runners"
PATH = f"{RUNNERS / 'bin'}:{os.environ['PATH']}"
MODULES = harness.ROOT / "node_modules"
MAVEN_REPO = Path("/usr/share/maven-repo")
QUICK_JAVA = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
AWKWARD = ["a", "a b", "a.b", "f(x|y)+$^", "x,y#z!", "q'\"\\E", "é ✓", "[0]", "any?", "-x"]
SPARED = ["a_more", "aXb", "anyX", "more a"]


def call(folder, *command, **env):
    done = subprocess.run(list(map(str, command)), cwd=folder, capture_output=True, encoding="utf-8",
                          env={**os.environ, "PATH": PATH, "LC_ALL": "C.UTF-8", **env}, timeout=300)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


def passed_in(report):
    """By the names that flakecast reads."""
    if not report.exists() or (report.is_dir() and not any(report.glob("*.xml"))):
        return []
    files = sorted(report.glob("*.xml")) if report.is_dir() else [report]
    return sorted({test["name"] for record in harness.export(*files) for test in record.get("tests", [])
                   if test["outcome"] == "pass"})


def make_flaky(history, tests, flaky):
    for name in flaky * 4:
        history.pull(gap=20).job(**results({name: f"{name} failed"}, tests)).job(attempt=2, **results((), tests))
        history.push(gap=20).job(**results((), tests))


def filter_for(history, runner, *flags):
    done = harness.run("quarantine", history.file, "--for", runner, *flags)
    assert "cannot tell" not in done.stderr and "can select" not in done.stderr
    return done.stdout.removesuffix("\n")


def check_runner(history, runner, run, is_spared, count, parents=(), tries_empty=True):
    """`run(filter, only)` returns the tests that passed. `parents` run whenever one of their subtests does."""
    history.push().job()
    tests = run(filter_for(history, runner), False)
    assert len(tests) == count, tests
    if tries_empty:  # once a runner, since each start takes seconds
        assert run(filter_for(history, runner, "--only"), True) == []
    flaky = [name for name in tests if not is_spared(name) and name not in parents]
    assert 0 < len(flaky) < count - len(parents)
    make_flaky(history, tests, flaky)
    assert run(filter_for(history, runner), False) == [name for name in tests if name not in flaky]
    assert run(filter_for(history, runner, "--only"), True) == sorted([*flaky, *parents])


def needs(program, least):
    """Skips unless the program is there in this version or a later one. Debian 12's are older."""
    found = shutil.which(program, path=PATH)
    said = call(".", found, "version" if program == "go" else "--version") if found else "0.0"
    if tuple(map(int, re.search(r"(\d+)\.(\d+)", said).groups())) < least:
        pytest.skip(f"no {program} {least[0]}.{least[1]} or later: put it, or micromamba for ./dev test, on the PATH")


def go_test(folder, *arguments):
    (folder / "report.json").write_text(
        call(folder, "go", "test", "-json", "-vet=off", *arguments, GOTOOLCHAIN="local", GOFLAGS="", CGO_ENABLED="0",
             GOCACHE=str(RUNNERS / "go-cache")), encoding="utf-8")
    has_tests = '"Test":' in (folder / "report.json").read_text(encoding="utf-8")
    return passed_in(folder / "report.json") if has_tests else []


def test_go(history, tmp_path):
    needs("go", (1, 20))
    names = ", ".join(map(json.dumps, [*AWKWARD, *SPARED, "p/q", "p/q_more", "a"]))
    write(tmp_path, {"go.mod": "module example.com/shop.v2\ngo 1.20\n", "a_test.go": f"""package shop
import "testing"
func TestA(t *testing.T) {{}}
func TestA_more(t *testing.T) {{}}
func TestSub(t *testing.T) {{ for _, name := range []string{{{names}}} {{ t.Run(name, func(*testing.T) {{}}) }} }}
"""})
    check_runner(history, "go", lambda text, only: go_test(tmp_path, "-run" if only else "-skip", text, "./..."),
                 lambda name: re.search("more|X|#01", name), 20, parents=["example.com/shop.v2.TestSub"])


def test_go_tells_namesakes_apart_by_their_package(history, tmp_path):
    needs("go", (1, 20))
    write(tmp_path, {"go.mod": "module shop\ngo 1.20\n", **{
        f"{name}/a_test.go": f'package {name}\nimport "testing"\nfunc TestA(t *testing.T) {{}}\n' for name in "pq"}})
    make_flaky(history, go_test(tmp_path, "./..."), ["shop/p.TestA"])
    assert "cannot tell shop/p.TestA from shop/q.TestA" in harness.run("quarantine", history.file, "--for", "go").stderr
    assert [go_test(tmp_path, "-skip", filter_for(history, "go", "--package", package), package)
            for package in ("shop/p", "shop/q")] == [[], ["shop/q.TestA"]]


def test_jest(history, tmp_path):
    titles = json.dumps([*AWKWARD, *SPARED, "two\nlines", "a / b"])
    write(tmp_path, {"package.json": '{"jest": {"transform": {}}}', "a.test.js": f"""
test("top", () => {{}});
test("top more", () => {{}});
describe("cart (1)", () => {{ for (const title of {titles}) test(title, () => {{}}); }});
"""})

    def run(text, _):
        call(tmp_path, MODULES / ".bin/jest", "--json", "--outputFile=report.json", "--cacheDirectory", tmp_path / "c",
             "-t", text)
        return passed_in(tmp_path / "report.json")
    check_runner(history, "jest", run, lambda name: re.search("more|X", name), 18)


@pytest.mark.parametrize("reporter", ["json", "junit"])
def test_playwright(history, tmp_path, reporter):
    (tmp_path / "node_modules").symlink_to(MODULES)
    head = 'const { test } = require("@playwright/test");\ntest("top", () => {});\n'
    write(tmp_path, {
        "playwright.config.js": 'module.exports = {testDir: "e2e", workers: 1, projects: [{name: "my browser"}]};',
        "e2e/more/a.spec.js": head,
        "e2e/a.spec.js": head + f"""test("TOP", () => {{}});
test("tagged @fast", {{ tag: "@slow" }}, () => {{}});
test.describe("cart (1)", {{ tag: "@cart" }}, () => {{
  for (const title of {json.dumps([*AWKWARD, *SPARED, "a/b"])}) test(title, () => {{}});
}});
"""})

    def run(text, only):
        report = tmp_path / ("report.json" if reporter == "json" else "report.xml")
        said = call(tmp_path, MODULES / ".bin/playwright", "test", "--pass-with-no-tests", f"--reporter=dot,{reporter}",
                    "--grep" if only else "--grep-invert", text,
                    **{f"PLAYWRIGHT_{reporter.upper()}_OUTPUT_FILE": str(report)})
        return passed_in(report) if "passed" in said else []
    check_runner(history, "playwright", run, lambda name: re.search("more|X|TOP", name), 19,
                 tries_empty=reporter == "json")


JUNIT4 = {
    "src/test/java/shop/CartTest.java": """package shop;
public class CartTest { @org.junit.Test public void a() {} @org.junit.Test public void a_more() {} }""",
    "src/test/java/shop/more/CartTest.java": """package shop.more;
public class CartTest { @org.junit.Test public void a() {} }""",
    "src/test/java/shop/SizeTest.java": f"""package shop;
import org.junit.runners.Parameterized;
@org.junit.runner.RunWith(Parameterized.class)
public class SizeTest {{
  @Parameterized.Parameters(name = "{{0}}") public static Object[] all() {{
    return new Object[] {{{", ".join(map(json.dumps, AWKWARD + SPARED))}}};
  }}
  @Parameterized.Parameter public String size;
  @org.junit.Test public void fits() {{}}
}}"""}
JUNIT5 = {"src/test/java/shop/CartTest.java": """package shop;
import org.junit.jupiter.api.*;
class CartTest {
  @Test void a() {}
  @Test void a_more() {}
  @Test void größe$1() {}
  @Test void told(TestInfo info) {}
}""", "src/test/java/shop/more/CartTest.java": """package shop.more;
class CartTest { @org.junit.jupiter.api.Test void a() {} }"""}
JARS = {4: ["junit4", "hamcrest"],
        5: ["junit-jupiter-api", "junit-jupiter-engine", "junit-platform-commons", "junit-platform-engine",
            "junit-platform-launcher", "opentest4j", "apiguardian-api", "open-test-reporting-events",
            "open-test-reporting-schema"]}
SUITES = pytest.mark.parametrize("junit, files, count", [(4, JUNIT4, 17), (5, JUNIT5, 5)], ids=["junit4", "junit5"])


def jars(junit):
    return [f"/usr/share/java/{name}.jar" for name in JARS[junit]]


@pytest.fixture(scope="module")
def gradle(tmp_path_factory):
    """One daemon, with a home of its own, serves every build."""
    needs("gradle", (6, 1))
    home = tmp_path_factory.mktemp("gradle")
    write(home, {"gradle.properties": f"org.gradle.jvmargs={QUICK_JAVA} -Xmx512m -Dfile.encoding=UTF-8\n"
                                      "org.gradle.daemon.idletimeout=60000\n"})
    yield ["gradle", "--offline", "--gradle-user-home", home]
    call(home, "gradle", "--gradle-user-home", home, "--stop")


@SUITES
def test_gradle(history, tmp_path, gradle, junit, files, count):
    write(tmp_path, {**files, "settings.gradle": "", "build.gradle": f"""plugins {{ id 'java' }}
dependencies {{ testImplementation files({str(jars(junit))[1:-1]}) }}
test {{ jvmArgs({str(QUICK_JAVA.split())[1:-1]})
  reports.html.required = false
  {"useJUnitPlatform()" if junit == 5 else ""} }}
"""})

    def run(text, _):
        write(tmp_path, {"quarantine.gradle": text})
        shutil.rmtree(tmp_path / "build/test-results", ignore_errors=True)
        call(tmp_path, *gradle, "--init-script", "quarantine.gradle", "test", GRADLE_OPTS=QUICK_JAVA)
        return passed_in(tmp_path / "build/test-results/test")
    check_runner(history, "gradle", run, lambda name: re.search("more|X", name), count, tries_empty=junit == 4)


@SUITES
def test_maven(history, tmp_path, junit, files, count):
    group, artifact, version = (("junit", "junit", "4.x") if junit == 4
                                else ("org.junit.jupiter", "junit-jupiter-engine", "debian"))
    write(tmp_path, {**files, "pom.xml": f"""<project><modelVersion>4.0.0</modelVersion>
<groupId>shop</groupId><artifactId>shop</artifactId><version>1</version>
<dependencies><dependency>
  <groupId>{group}</groupId><artifactId>{artifact}</artifactId><version>{version}</version><scope>test</scope>
</dependency></dependencies></project>"""})
    call(tmp_path, "cp", "-rs", MAVEN_REPO, "repository")  # Maven writes to its repository
    call(tmp_path, "javac", "-cp", ":".join(jars(junit)), "-d", "target/test-classes", *files)
    surefire = max(path.name for path in (MAVEN_REPO / "org/apache/maven/plugins/maven-surefire-plugin").glob("[0-9]*"))

    def run(text, only):
        shutil.rmtree(tmp_path / "target/surefire-reports", ignore_errors=True)
        call(tmp_path, "mvn", "--offline", "--batch-mode", f"-Dmaven.repo.local={tmp_path / 'repository'}",
             f"org.apache.maven.plugins:maven-surefire-plugin:{surefire}:test", f"-Dtest={text}", "-DforkCount=0",
             *(["-DfailIfNoTests=false"] if only else []), MAVEN_OPTS=QUICK_JAVA)
        return passed_in(tmp_path / "target/surefire-reports")
    check_runner(history, "maven", run, lambda name: re.search("more|X", name), count, tries_empty=junit == 4)


@pytest.mark.parametrize("runner, flaky, other, warning", [
    ("jest", "cart adds", "Cart adds", "jest cannot tell cart adds from Cart adds"),
    ("jest", "a.test.js / adds", "b.test.js / adds", "from b.test.js / adds"),
    ("playwright", "a.spec.js › adds", "a.spec.js › adds @slow", "from a.spec.js › adds @slow"),
    ("maven", "shop.CartTest.fits(int)[1]", "shop.CartTest.fits(int)[2]", "from shop.CartTest.fits(int)[2]"),
    ("gradle", "shop.CartTest.adds an item", "shop.CartTest.a()", "adds an item is no name that gradle can select"),
])
def test_what_a_runner_cannot_select_is_said(history, runner, flaky, other, warning):
    make_flaky(history, [flaky, other], [flaky])
    assert warning in harness.run("quarantine", history.file, "--for", runner).stderr
