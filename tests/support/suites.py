"""Real pytest and GoogleTest suites of 500 tests, whose faults the environment switches on.

POLLUTERS   the numbers of the tests that, all together, make the victim fail after them
NEEDS       the number of a test without which the victim fails
RATE, SEED  the victim fails by chance; each run of it draws the next number of this seed
MESSAGE     what it then says
CRASH       a polluted victim aborts the program
BUSY        GoogleTest's victim fails while the process that started it runs several threads
HANG        the victim starts a process in a session of its own, writes both ids to `pids`, and waits
"""

import functools
import subprocess
import sys
import tempfile
from pathlib import Path

SIZE, VICTIM = 500, 250

PYTEST_STATE = """
import os, random, subprocess, time
from pathlib import Path

ran = set()


def numbers(name):
    return {int(word) for word in os.environ.get(name, "").split()}


def run(number):
    ran.add(number)
    if number != 250:
        return
    assert "FLAKECAST_TOKEN" not in os.environ
    with open("draws", "a") as draws:
        draws.write(".")
    if "HANG" in os.environ:
        child = subprocess.Popen(["sleep", "600"], start_new_session=True)
        Path("pids").write_text(f"{os.getpid()} {child.pid}\\n")
        time.sleep(float(os.environ["HANG"]))
    polluted = numbers("POLLUTERS") and numbers("POLLUTERS") <= ran
    if polluted and "CRASH" in os.environ:
        os.abort()
    if polluted or numbers("NEEDS") - ran:
        raise ValueError("the cache is stale")
    draw = random.Random(f"{os.environ.get('SEED')} {os.path.getsize('draws')}").random()
    if draw < float(os.environ.get("RATE", 0)):
        raise ValueError(os.environ.get("MESSAGE", "the reply came late"))
"""

GTEST_SOURCE = r"""
#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <random>
#include <set>

std::set<int> ran;

std::string setting(const char* name, const char* fallback = "") { return getenv(name) ? getenv(name) : fallback; }

bool all_ran(const char* name) {
  std::istringstream numbers(setting(name));
  for (int number; numbers >> number;) if (!ran.count(number)) return false;
  return true;
}

struct Case : testing::Test {
  int number;
  explicit Case(int n) : number(n) {}
  void TestBody() override {
    ran.insert(number);
    if (number != 250) return;
    ASSERT_EQ(getenv("FLAKECAST_TOKEN"), nullptr);
    std::ofstream("draws", std::ios::app) << '.';
    if (getenv("HANG")) {
      const int child = fork();
      if (!child) setsid(), sleep(600), _exit(0);
      std::ofstream("pids") << getpid() << ' ' << child << '\n';
      sleep(std::stoi(setting("HANG")));
    }
    const bool polluted = getenv("POLLUTERS") && all_ran("POLLUTERS");
    if (polluted && getenv("CRASH")) abort();
    if (polluted || !all_ran("NEEDS")) FAIL() << "the cache is stale";
    const std::filesystem::directory_iterator threads("/proc/" + std::to_string(getppid()) + "/task");
    if (getenv("BUSY") && std::distance(threads, {}) > 2) FAIL() << "timed out";
    std::seed_seq seed{std::stoi(setting("SEED", "0")), int(std::filesystem::file_size("draws"))};
    if (std::mt19937(seed)() / 4294967296.0 < std::stod(setting("RATE", "0")))
      FAIL() << setting("MESSAGE", "the reply came late");
  }
};

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  for (int n = 0; n < 500; ++n) {
    testing::RegisterTest(("Part" + std::to_string(n / 50)).c_str(), ("Case" + std::to_string(n)).c_str(), nullptr,
                          nullptr, "cases.cpp", 1, [n]() -> Case* { return new Case(n); });
  }
  return RUN_ALL_TESTS();
}
"""

# With plugins that the machine happens to have, the order and the time would vary.
PLAIN = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTHONDONTWRITEBYTECODE": "1"}


class Pytest:
    def __init__(self, folder):
        self.folder, self.victim = folder, self.name(VICTIM)
        self.command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "--assert=plain", "cases"]
        (folder / "cases").mkdir()
        (folder / "pytest.ini").touch()
        (folder / "state.py").write_text(PYTEST_STATE)
        for part in range(SIZE // 50):
            tests = "".join(f"def test_{n}(): run({n})\n" for n in range(50 * part, 50 * part + 50))
            (folder / f"cases/test_part{part}.py").write_text(f"from state import run\n{tests}")

    @staticmethod
    def name(number):
        return f"cases/test_part{number // 50}.py::test_{number}"

    def reporting_to(self, report):
        return [*self.command, f"--junitxml={report}"]


@functools.cache
def gtest_folder():
    folder = tempfile.TemporaryDirectory()
    subprocess.run(["c++", "-std=c++17", "-x", "c++", "-", "-o", f"{folder.name}/cases", "-lgtest", "-pthread"],
                   input=GTEST_SOURCE, text=True, check=True)
    return folder


class GoogleTest:
    def __init__(self, folder):
        self.folder, self.victim = folder, self.name(VICTIM)
        self.command = [str(Path(gtest_folder().name, "cases"))]

    @staticmethod
    def name(number):
        return f"Part{number // 50}.Case{number}"

    def reporting_to(self, report):
        return [*self.command, f"--gtest_output=xml:{report}"]


def faults(**switches):
    return {**PLAIN, **{name.upper(): str(value) for name, value in switches.items()}}
