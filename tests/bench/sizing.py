"""What a PostgreSQL store costs as it grows: sizing.py HISTORY.jsonl [REPOSITORIES]

Ingests one history again and again, each time as another repository, and scans the store after the first and the last.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))

from harness import PROGRAM  # noqa: E402
from postgres_server import Postgres  # noqa: E402
from stores import size_of, sql  # noqa: E402


def measured(*args):
    """Its JSON output, its seconds, and its peak memory in MB."""
    began = time.monotonic()
    with subprocess.Popen([PROGRAM, *args, "--format", "json"], stdout=subprocess.PIPE) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, args[0]
    seconds = time.monotonic() - began
    return json.loads(output), seconds, usage.ru_maxrss / 1000


def report(store, repos, ingest_seconds):
    [(newest,)] = sql(store, "SELECT max(happened_at) FROM records")
    scan, seconds, memory = measured("scan", "--db", store, "--now", time.strftime("%FT%TZ", time.gmtime(newest)))
    print(f"| {repos} | {scan['summary']['jobs']:,} | {scan['summary']['test_results']:,} | {ingest_seconds:.1f} s "
          f"| {size_of(store) / 1e6:.0f} MB | {seconds:.1f} s | {memory:.0f} MB |", flush=True)


def main(history, repos):
    print("| Repositories | Jobs | Results | Ingest | Tables | Scan | Scan's memory |\n" + "| --- " * 7 + "|")
    with Postgres(durable=True) as postgres, tempfile.TemporaryDirectory() as folder:
        store, copy, ingest_seconds = postgres.new_database(), Path(folder) / "copy.jsonl", 0
        for number in range(1, repos + 1):
            with history.open("rb") as lines, copy.open("wb") as renamed:
                renamed.writelines(re.sub(rb'"repo": ?"', rb"\g<0>%d" % number, line, count=1) for line in lines)
            ingest_seconds += measured("ingest", copy, "--db", store)[1]
            if number in (1, repos):
                report(store, number, ingest_seconds)


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 10)
