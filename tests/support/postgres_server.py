"""A real PostgreSQL server in a scratch folder, on loopback."""

import glob
import itertools
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from pathlib import Path

USER, PASSWORD = "tester", "open-sesame-42"


def tool(name):
    """Debian keeps the server's programs off the PATH."""
    return max(glob.glob(f"/usr/lib/postgresql/*/bin/{name}"), default=name)


def psql(url, statement):
    """The rows, as tuples of text."""
    done = subprocess.run([tool("psql"), "-XqAt", "-F", "\t", "-d", url, "-c", statement],
                          capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return [tuple(line.split("\t")) for line in done.stdout.splitlines()]


class Postgres:
    """A context manager. Unless it is `durable` it never syncs, which only a crash of the machine would show."""

    def __init__(self, durable=False):
        self.folder = Path(tempfile.mkdtemp(prefix="flakecast-postgres-"))
        self.numbers = itertools.count()
        self.durable = durable
        self.how = {"cwd": self.folder}
        if os.geteuid() == 0:  # the server refuses to run as root
            self.how.update(user="nobody", group="nogroup", extra_groups=[])
            shutil.chown(self.folder, "nobody")
        (self.folder / "password").write_text(PASSWORD)
        (self.folder / "password").chmod(0o644)
        subprocess.run([tool("initdb"), "-D", "data", "-U", USER, "--pwfile", "password", "--auth", "scram-sha-256",
                        "--encoding", "UTF8", "--no-locale", "--no-sync"], check=True, stdout=subprocess.DEVNULL,
                       **self.how)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]

    def url(self, database="postgres"):
        return f"postgresql://{USER}:{PASSWORD}@127.0.0.1:{self.port}/{database}"

    def new_database(self, options=""):
        name = f"store_{next(self.numbers)}"
        psql(self.url(), f"CREATE DATABASE {name} {options}")
        return self.url(name)

    def start(self):
        with open(self.folder / "log", "a") as log:
            self.process = subprocess.Popen([tool("postgres"), "-D", "data", "-h", "127.0.0.1", "-p", str(self.port),
                                             "-k", "", "-c", f"fsync={self.durable}"], stderr=log, **self.how)
        while subprocess.run([tool("pg_isready"), "-q", "-d", self.url()]).returncode:
            assert self.process.poll() is None, (self.folder / "log").read_text()
            time.sleep(0.05)

    def crash(self):
        """Ends it with no checkpoint, so that the next start must recover from the log."""
        self.process.send_signal(signal.SIGQUIT)
        self.process.wait()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.crash()
        shutil.rmtree(self.folder)
