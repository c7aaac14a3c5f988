"""A real Prometheus Alertmanager on loopback."""

import json
import re
import subprocess
import time
import urllib.request


class Alertmanager:
    """A context manager."""

    def __init__(self, folder):
        self.folder = folder

    def __enter__(self):
        config, log = self.folder / "alertmanager.yml", self.folder / "alertmanager.log"
        config.write_text("route: {receiver: nobody}\nreceivers: [{name: nobody}]\n")
        with log.open("w") as output:
            self.process = subprocess.Popen(
                ["prometheus-alertmanager", f"--config.file={config}", f"--storage.path={self.folder / 'data'}",
                 "--web.listen-address=127.0.0.1:0", "--cluster.listen-address="], stderr=output)
        deadline = time.monotonic() + 30
        while not (listening := re.search(r'"Listening on" address=(\S+)\s', log.read_text())):
            if time.monotonic() > deadline or self.process.poll() is not None:
                self.__exit__()
                raise RuntimeError(f"Alertmanager did not start:\n{log.read_text()}")
            time.sleep(0.02)
        self.url = f"http://{listening[1]}"
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()

    def firing(self):
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(f"{self.url}/api/v2/alerts", timeout=30) as response:
            return json.load(response)
