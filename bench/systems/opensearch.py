"""OpenSearch, from the folder that OPENSEARCH_HOME names."""

import json
import os
import shutil
import time
import urllib.request
from pathlib import Path

from localcluster import Process, free_port, wait_until

from .system import FILES, System


class OpenSearch(System):
    name = "opensearch"
    warm_up_seconds = 120

    @classmethod
    def installed(cls) -> bool:
        return "OPENSEARCH_HOME" in os.environ

    def load(self) -> float:
        self._start()
        self._call("PUT", "/listings", (FILES / "opensearch.json").read_text())
        start = time.monotonic()
        self.run("fill")
        self._call("POST", "/listings/_refresh")
        seconds = time.monotonic() - start
        self._call("POST", "/listings/_forcemerge?max_num_segments=1")
        self._call("PUT", "/listings/_settings", json.dumps({"refresh_interval": "1s"}))
        self._call("POST", "/listings/_refresh")
        return seconds

    def memory(self) -> int:
        return self._server.memory()

    def _start(self) -> None:
        # It writes into its own folder, and refuses to run as root.
        home = shutil.copytree(Path(os.environ["OPENSEARCH_HOME"]), self.directory / "home")
        for folder in ("plugins", "logs"):
            (home / folder).mkdir(exist_ok=True)
        user = "postgres" if os.geteuid() == 0 else None
        if user:
            for path in (self.directory, *self.directory.rglob("*")):
                shutil.chown(path, user)
        port = free_port()
        self.address = f"127.0.0.1:{port}"
        settings = {"discovery.type": "single-node", "network.host": "127.0.0.1", "http.port": port}
        settings |= {"node.name": "bench", "cluster.routing.allocation.disk.threshold_enabled": "false"}
        command = [home / "bin" / "opensearch", *(f"-E{name}={value}" for name, value in settings.items())]
        env = {"OPENSEARCH_HOME": str(home), "OPENSEARCH_JAVA_OPTS": "-Xms4g -Xmx4g"}
        self._server = Process(command, self.directory / "opensearch.log", env, user)
        self.resources.callback(self._server.kill)

        def ready() -> bytes:
            if self._server.exit_code is not None:
                raise RuntimeError(f"OpenSearch did not start: {self._server.log()[-2000:]}")
            return self._call("GET", "/_cluster/health?wait_for_status=green")

        wait_until(ready, "OpenSearch to start", 300)

    def _call(self, method: str, path: str, body: str = "") -> bytes:
        headers = {"Content-Type": "application/json"}
        request = urllib.request.Request(f"http://{self.address}{path}", body.encode() or None, headers, method=method)
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
            return bytes(response.read())
