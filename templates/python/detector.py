"""A flakecast detector. It reads a record a line, oldest first, and prints a finding or a cause a line."""
import json
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

Json = dict[str, Any]

LEAST_RERUNS = 3


def detect(records: Iterable[Json]) -> Iterator[Json]:
    """Finds the jobs that often pass only when they are run again."""
    passes_on_rerun: defaultdict[int, list[Json]] = defaultdict(list)
    for record in records:
        if record.get("tries", "").endswith("FP"):
            passes_on_rerun[record["series"]].append(record)
    for passes in passes_on_rerun.values():
        if len(passes) < LEAST_RERUNS:
            continue
        job = passes[-1].get("job", "the workflow")
        yield {
            "kind": "@finding_kind@",
            "key": "\n".join([passes[-1].get("repo", ""), passes[-1].get("workflow", ""), job]),
            "title": f"{job} passed only on a re-run {len(passes)} times",
            "subject": {"job": job},
            "records": [record["index"] for record in passes],
        }
    # To say why a test flakes, on the finding that flakecast already has for it:
    #   yield {"cause": "gpu", "test": "tests/test_a.py::test_b", "text": "It fails only on...", "advice": "..."}


if __name__ == "__main__":
    for result in detect(json.loads(line) for line in sys.stdin):
        print(json.dumps(result))
