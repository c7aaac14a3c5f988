#!/usr/bin/env python3
"""Replays a real history through one store, with one route for everything, and counts what the person on call gets.

    tests/bench/replay_real.py HISTORY [--hours 6] [--days 90] [--until DATE] [--quarantine] [--verbose]

The days end with the history, or at --until. The store starts with the window before them.
"""

import argparse
import gzip
import json
import subprocess
import tempfile
from collections import Counter
from datetime import datetime, timedelta, timezone
from pathlib import Path

PROGRAM = Path(__file__).resolve().parents[2] / "build" / "flakecast"
WINDOW = timedelta(days=90)


def envelopes_of(program, history, hours, days, until=None, quarantine=False):
    """What a sink got, and for how many days."""
    with gzip.open(history, "rt") as lines:
        timed = [(datetime.fromisoformat(time), line) for line in lines
                 if (time := json.loads(line).get("finished_at"))]
    times = [time for time, _ in timed]
    end = until or max(times)
    start = max(min(times), end - timedelta(days=days)).replace(minute=0, second=0)
    with tempfile.TemporaryDirectory() as folder:
        config, log, part = (Path(folder, name) for name in ("flakecast.yaml", "alerts.jsonl", "part.jsonl"))
        config.write_text("sinks: {log: {type: file, path: alerts.jsonl}}\n"
                          f"quarantine: {{alerts: {json.dumps(quarantine)}}}\n")
        part.write_text("".join(line for time, line in timed if start - WINDOW <= time <= end))
        log.touch()
        subprocess.run([program, "ingest", part, "--config", config], check=True, stdout=subprocess.DEVNULL)
        step = timedelta(hours=hours)
        for number in range(1, (end - start) // step + 2):
            subprocess.run([program, "scan", "--config", config, "--now", (start + number * step).isoformat()],
                           check=True, stdout=subprocess.DEVNULL)
        return [json.loads(line) for line in log.read_text().splitlines()], (end - start) / timedelta(days=1)


def notices_in(envelopes):
    """Each as (event, finding). A digest counts as a notice for each finding in it."""
    for envelope in envelopes:
        for finding in envelope.get("findings") or [envelope["finding"]]:
            event = envelope["event"]
            if event == "digest":
                event = "opened" if finding["status"] == "open" else "resolved"
            yield event, {**finding, "time": envelope["time"], "change": envelope.get("change", "")}


def figures_of(envelopes, days):
    opened, endings, waiting = 0, Counter(), set()
    for event, finding in notices_in(envelopes):
        if event == "opened" and finding["id"] not in waiting:
            waiting.add(finding["id"])
            opened += 1
        elif event == "resolved" and finding["id"] in waiting:
            waiting.remove(finding["id"])
            endings[finding["resolution"]] += 1
    return {"messages": len(envelopes), "a_week": round(7 * len(envelopes) / days, 1), "opened": opened,
            "endings": dict(endings), "share_withdrawn": round(endings["withdrawn"] / max(opened, 1), 3)}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("history", type=Path, help="records, as gzipped JSON Lines")
    parser.add_argument("--hours", type=float, default=6, help="between scans")
    parser.add_argument("--days", type=int, default=90)
    parser.add_argument("--until", type=lambda text: datetime.fromisoformat(text).replace(tzinfo=timezone.utc))
    parser.add_argument("--quarantine", action="store_true", help="with the quarantine's alerts")
    parser.add_argument("--verbose", action="store_true", help="print every notice")
    arguments = parser.parse_args()
    sent, length = envelopes_of(PROGRAM, arguments.history, arguments.hours, arguments.days, arguments.until,
                                arguments.quarantine)
    for told, about in notices_in(sent) if arguments.verbose else []:
        print(about["time"], about["id"], told, about["change"] or about.get("resolution", ""), about["severity"],
              about["title"])
    print(json.dumps(figures_of(sent, length)))
