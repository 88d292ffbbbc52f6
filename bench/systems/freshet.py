"""The whole pipeline: PostgreSQL, which is also the search DB, a feeder, and a node for each column."""

import time
from pathlib import Path

from localcluster import Cluster, Database

from .postgres import listings_database, settle
from .system import FILES, System


class Freshet(System):
    name = "freshet"

    def __init__(self, listings: int, columns: int = 1) -> None:
        super().__init__(listings)
        self.columns = columns

    def load(self) -> float:
        database = listings_database(self)
        self.run("fill")
        settle(database)
        self.configure(database, FILES / "freshet.toml")
        return self.start()

    def configure(self, database: Database, config: Path) -> None:
        self.cluster = self.resources.enter_context(Cluster(self.directory, database))
        self.cluster.configure(config.read_text(), columns=self.columns)

    def start(self) -> float:
        """Gives the seconds from `freshetctl init` on a full table until all of it is searchable."""
        start = time.monotonic()
        self.cluster.start(timeout=3600)
        self.address = self.cluster.node.address
        return time.monotonic() - start

    def memory(self) -> int:
        return sum(node.memory() for node in self.cluster.nodes)
