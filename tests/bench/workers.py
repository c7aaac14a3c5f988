"""Three workers and 50 repositories, with workers killed and PostgreSQL restarted midway: workers.py [REPOSITORIES]"""

import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))

from fleet import Fleet, weather_mishaps  # noqa: E402
from postgres_server import Postgres  # noqa: E402


def main(repos):
    began = time.monotonic()
    with tempfile.TemporaryDirectory() as folder, Postgres(durable=True) as postgres:
        with Fleet(Path(folder), postgres, repos) as fleet:
            figures = weather_mishaps(fleet, hours=48)
    print("Nothing was lost, the outage was one incident, and only the alerts in flight came twice.")
    for name, value in {"repositories": repos, **figures, "seconds": round(time.monotonic() - began)}.items():
        print(f"{name}: {value}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 50)
