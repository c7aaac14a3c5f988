"""Runs programs against an installed flakecast, with nothing of the build in reach."""

import os
import subprocess

from harness import BUILD


def call(*command, status=0, prefix=None, env=None, **how):
    """Returns all that it printed. With a prefix, that installation is first on the PATH."""
    path = f"{prefix}/bin:{os.environ['PATH']}" if prefix else os.environ["PATH"]
    done = subprocess.run(list(map(str, command)), stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
                          env={"PATH": path, "HOME": os.environ.get("HOME", "/"), "LANG": "C.UTF-8", **(env or {})},
                          timeout=300, **how)
    assert done.returncode == status, f"{command}: exit status {done.returncode}\n{done.stdout[-4000:]}"
    return done.stdout


def install(prefix):
    call("cmake", "--install", BUILD, "--prefix", prefix)
    return prefix
