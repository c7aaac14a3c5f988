"""usage: pages_during_scans.py HISTORY

How long `serve` takes to answer for its pages while it scans a history without a pause."""

import json
import re
import statistics
import sys
import tempfile
import time
from pathlib import Path
from types import SimpleNamespace

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
from service import get, serving  # noqa: E402

VIEWS = ("summary", "overview", "incidents", "flaky", "runners", "releases", "runs")


def scans(url):
    return sum(map(float, re.findall(r"^flakecast_scans_total\S* (\S+)", get(url + "/metrics")[1], re.MULTILINE)))


def main(history):
    with tempfile.TemporaryDirectory() as folder:
        config = Path(folder) / "flakecast.yaml"
        config.write_text(json.dumps({"sources": [{"type": "records", "path": str(Path(history).resolve())}],
                                      "schedule": "every 1s", "window": "3650d"}))
        with serving(SimpleNamespace(file=config)) as url:
            while scans(url) < 1:
                time.sleep(0.2)
            get(url + "/api/summary")
            waits = []
            while scans(url) < 3:
                for view in VIEWS:
                    began = time.monotonic()
                    assert get(f"{url}/api/{view}")[0] == 200
                    waits.append(1000 * (time.monotonic() - began))
                    time.sleep(0.05)
    print(f"{len(waits)} requests during two scans: median {statistics.median(waits):.0f} ms, most {max(waits):.0f} ms")


if __name__ == "__main__":
    main(*sys.argv[1:])
