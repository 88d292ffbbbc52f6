"""Freshet's programs around one config."""

import json
import os
import re
import subprocess
import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Self

from .postgres import Database
from .process import free_port, wait_until
from .service import Service

PROGRAMS = Path(os.environ.get("FRESHET_BIN", Path(__file__).resolve().parents[2] / "build" / "bin"))


class Cluster:
    """Keeps its config, logs and checkpoints in `directory`. The databases' URLs reach the programs through `env`."""

    def __init__(
        self, directory: Path, primary: Database, searchdb: Database | None = None, programs: Path = PROGRAMS
    ) -> None:
        self.directory = directory
        self.primary = primary
        self.searchdb = searchdb or primary
        self.programs = programs
        self.config_path = directory / "freshet.toml"
        self.env = {"FRESHET_PRIMARY_URL": self.primary.url, "FRESHET_SEARCHDB_URL": self.searchdb.url}
        self.settings: dict[str, object] = {"columns": 1, "port": free_port()}
        self.key: str | None = None  # what requests to nodes carry
        self.feeders: list[Service] = []
        self.workers: list[Service] = []
        self.nodes: list[Service] = []

    @property
    def node(self) -> Service:
        return self.nodes[0]

    @property
    def services(self) -> list[Service]:
        return self.workers + self.feeders + self.nodes

    def configure(self, config: str, **settings: object) -> None:
        """Writes the config, with `settings` as the keys of [cluster] that it does not have itself."""
        own = tomllib.loads(config).get("cluster")
        self.settings |= settings | (own or {})
        lines = "".join(
            f"\n{key} = {json.dumps(value)}" for key, value in self.settings.items() if key not in (own or {})
        )
        if own is None:
            config += "\n[cluster]\n"
        self.config_path.write_text(re.sub(r"(?m)^\[cluster\].*", lambda header: header[0] + lines, config))

    def ctl(self, *args: object, check: bool = True, timeout: float = 300) -> subprocess.CompletedProcess[str]:
        command = [str(word) for word in (self.programs / "freshetctl", *args, "--config", self.config_path)]
        done = subprocess.run(
            command, capture_output=True, text=True, cwd=self.directory, env=os.environ | self.env, timeout=timeout
        )
        if check and done.returncode != 0:
            raise RuntimeError(f"freshetctl {args[0]} ended with {done.returncode}:\n{done.stdout}{done.stderr}")
        return done

    def start(self, replicas: int = 1, timeout: float = 120) -> Self:
        """Runs `init`, starts a feeder and the nodes, and waits until each of those answers for every column."""
        self.ctl("init")
        self.start_feeder()
        for _ in range(replicas):
            for column in range(int(str(self.settings["columns"]))):
                self.start_node(column)
        self.sync(timeout)
        return self

    def sync(self, timeout: float = 120) -> str:
        """Waits until every running node shows all that was committed, and gives an `after_xid` for that."""
        xid = self.primary.write()
        for node in self.nodes:
            if node.exit_code is None:
                node.wait_ready(timeout=timeout)
                for name in tomllib.loads(self.config_path.read_text()).get("collections", {}):
                    wait_until(lambda: bool(node.search(name, limit=1, after_xid=xid)), f"{name} to catch up", timeout)
        return xid

    # `prefix` is a command to run the program under, such as `ip netns exec host1`.

    def start_feeder(self, *args: object, address: str | None = None, prefix: Sequence[str] = ()) -> Service:
        return self._launch("feeder", self.feeders, args, address, prefix)

    def start_worker(self, *args: object, address: str | None = None, prefix: Sequence[str] = ()) -> Service:
        return self._launch("worker", self.workers, args, address, prefix)

    def start_node(
        self, column: int = 0, *args: object, address: str | None = None, prefix: Sequence[str] = ()
    ) -> Service:
        node = self._launch("node", self.nodes, ("--column", column, *args), address, prefix)
        node.key = self.key
        return node

    def stop(self) -> None:
        for service in self.services:
            service.stop()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def _launch(
        self, role: str, peers: list[Service], args: Sequence[object], address: str | None, prefix: Sequence[str]
    ) -> Service:
        command = [*prefix, self.programs / f"freshet-{role}", "--config", self.config_path, *args]
        log = self.directory / f"{role}{len(peers)}.log"
        peers.append(Service(command, log, self.env, address or f"127.0.0.1:{free_port()}"))
        return peers[-1]
