"""What each oversized input costs, as a Markdown table. Each should end in a limit or a result within 5 s and 500 MB.

A command is stopped after 30 seconds, or at 4 GB.
"""

import argparse
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))

from costs import cost_of  # noqa: E402
from harness import PROGRAM  # noqa: E402
from oversized_inputs import INPUTS, write_input  # noqa: E402
from postgres_server import Postgres  # noqa: E402

STORED = ["suite_name", "labels", "messages", "long_job_name"]


def ending(cost, path):
    if cost.was_stopped:
        return "stopped, or crashed"
    if cost.status == 0:
        return "a result"
    said = [line for line in cost.errors.splitlines() if path.name in line] or cost.errors.splitlines() or [""]
    return said[0].split(path.name)[-1].lstrip(":0123456789 ")[:120]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inputs", nargs="*", default=list(INPUTS), help=", ".join(INPUTS))
    parser.add_argument("--program", default=PROGRAM)
    args = parser.parse_args()
    print("| Input | Command | Time | Processor time | Memory | Ends in |\n" + "| --- " * 6 + "|")
    with tempfile.TemporaryDirectory() as folder, Postgres() as postgres:
        for name in args.inputs:
            path = write_input(name, Path(folder))
            commands = {"`scan`": ["scan", "--config", path] if path.suffix == ".yaml" else ["scan", path]}
            if name in STORED:
                commands["`ingest` into PostgreSQL"] = ["ingest", path, "--db", postgres.new_database()]
            for title, command in commands.items():
                cost = cost_of(args.program, *command)
                print(f"| {INPUTS[name][1].__doc__} | {title} | {cost.seconds:.2f} s | {cost.cpu_seconds:.2f} s "
                      f"| {cost.megabytes:.0f} MB | {ending(cost, path)} |", flush=True)


if __name__ == "__main__":
    main()
