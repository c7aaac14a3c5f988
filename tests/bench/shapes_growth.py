"""How time and memory grow when a shape of lab/shapes.py is ten times the size, as a Markdown table.

Times are processor time, on all cores together. A command is stopped after 30 seconds.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))

from costs import cost_of  # noqa: E402
from harness import LAB, PROGRAM  # noqa: E402

SIZES = {"matrix": 500, "matrix_runs": 50, "rerun": 200, "repos": 20, "randomid": 200, "allfail": 2000,
         "allrecover": 2000, "allflake": 2000, "longbranch": 2000, "namesakes": 1000}
COMMANDS = ["scan", "gate", "audit", "report"]
GATED_JOB = ["--repo", "a/b", "--run-id", "9999999", "--commit", "fff", "--branch", "fix", "--event", "pull_request"]


class Shape:
    def __init__(self, name, size, folder):
        self.history, self.report = folder / f"{name}-{size}.jsonl", folder / f"{name}-{size}.xml"
        self.job = ["--job", "unit (cfg0)", "--label", "cfg=0"] if name.startswith("matrix") else ["--job", "unit"]
        for file, flags in (self.history, []), (self.report, ["--gate"]):
            with file.open("w") as out:
                subprocess.run([sys.executable, LAB / "shapes.py", name, str(size), *flags], stdout=out, check=True)

    def cost(self, program, command):
        with tempfile.TemporaryDirectory() as folder:
            arguments = [self.history, "--html", f"{folder}/report.html"] if command == "report" else [self.history]
            if command == "gate":
                store = ["--db", f"{folder}/store.db"]
                subprocess.run([program, "ingest", self.history, *store], capture_output=True, check=True)
                arguments = [self.report, *store, *GATED_JOB, *self.job]
            cost = cost_of(program, command, *arguments, most_megabytes=8000)
        if cost.status > 1 and not cost.was_stopped:
            sys.exit(cost.errors)
        return cost


def figures(cost):
    return f"{'stopped at ' * cost.was_stopped}{cost.cpu_seconds:.2f} s, {cost.megabytes:.0f} MB"


def ratios(cost, base):
    if cost.was_stopped or base.was_stopped:
        return "-"
    return f"{cost.cpu_seconds / max(base.cpu_seconds, 0.01):.2f}, {cost.megabytes / base.megabytes:.2f}"


def print_row(cells):
    print("|", " | ".join(cells), "|", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", default=list(SIZES), metavar="SHAPE[=N]", help=", ".join(SIZES))
    parser.add_argument("--commands", nargs="+", default=COMMANDS, choices=COMMANDS)
    parser.add_argument("--program", default=PROGRAM)
    parser.add_argument("--old", metavar="PROGRAM", help="an older build, to compare with at the larger size")
    args = parser.parse_args()
    header = ["Shape", "N", "Command", "At N", "At 10 N", "Growth: time, memory"]
    header += ["Older build at 10 N", "Share of its time, memory"] if args.old else []
    print_row(header)
    print_row(["---"] * len(header))
    for name, _, given in (shape.partition("=") for shape in args.shapes):
        size = int(given or SIZES[name])
        with tempfile.TemporaryDirectory() as folder:
            small, large = (Shape(name, each, Path(folder)) for each in (size, 10 * size))
            for command in args.commands:
                base, cost = small.cost(args.program, command), large.cost(args.program, command)
                row = [f"`{name}`", f"{size:,}", f"`{command}`", figures(base), figures(cost), ratios(cost, base)]
                if args.old:
                    old = large.cost(args.old, command)
                    row += [figures(old), ratios(cost, old)]
                print_row(row)


if __name__ == "__main__":
    main()
