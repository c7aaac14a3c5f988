"""Runs a command under limits of memory and time, and says what it cost."""

import subprocess
import tempfile
from typing import NamedTuple


class Cost(NamedTuple):
    status: int
    seconds: float
    cpu_seconds: float
    megabytes: float
    errors: str

    @property
    def was_stopped(self):
        """By a limit or a signal. 125 to 127 mean that it could not be started."""
        return self.status == 124 or self.status >= 128


def cost_of(*command, most_seconds=30, most_megabytes=4000):
    """`most_megabytes` limits the address space, so the command must not be built with a sanitizer."""
    with tempfile.NamedTemporaryFile("r") as figures:
        done = subprocess.run(
            ["time", "--quiet", f"--output={figures.name}", "--format=%e %U %S %M", "timeout", "--kill-after=1",
             str(most_seconds), "prlimit", f"--as={most_megabytes * 10**6}", "--core=0", *map(str, command)],
            stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, errors="replace")
        seconds, user, system, kilobytes = map(float, figures.read().split())
    return Cost(done.returncode, seconds, user + system, kilobytes * 1024 / 1e6, done.stderr)
