"""Looks into a store of either kind: a path is SQLite's, and a text is PostgreSQL's address."""

import sqlite3
import subprocess
from contextlib import closing, contextmanager
from pathlib import Path

from postgres_server import psql, tool


def sql(store, statement):
    if isinstance(store, Path):
        with closing(sqlite3.connect(store, isolation_level=None)) as connection:
            return connection.execute(statement).fetchall()
    return [tuple(int(cell) if cell.lstrip("-").isdigit() else cell for cell in row) for row in psql(store, statement)]


def size_of(store):
    """In bytes, with its indexes."""
    if isinstance(store, Path):
        return store.stat().st_size
    return sql(store, "SELECT sum(pg_total_relation_size(relid)) FROM pg_stat_user_tables")[0][0]


def contents(store):
    """Every byte that it holds."""
    if isinstance(store, Path):
        return store.read_bytes()
    dump = subprocess.run([tool("pg_dump"), "-d", store + "?options=-cbytea_output%3Descape"], check=True,
                          capture_output=True).stdout
    return b"\n".join(line for line in dump.split(b"\n") if b"restrict " not in line[:12])  # a random key


@contextmanager
def advisory_lock(url, name):
    """Holds one of flakecast's locks on PostgreSQL, as another process would."""
    with subprocess.Popen([tool("psql"), "-XqAt", "-d", url], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          text=True) as session:
        print(f"SELECT 'held', pg_advisory_lock(hashtextextended('flakecast public {name}', 0));",
              file=session.stdin, flush=True)
        assert session.stdout.readline().startswith("held")
        yield
