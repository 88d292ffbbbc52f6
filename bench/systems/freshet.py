"""The whole pipeline: PostgreSQL, which is also the search DB, a feeder, and a node for each column."""

import time

from localcluster import Cluster

from .postgres import listings_database, settle
from .system import FILES, System


class Freshet(System):
    name = "freshet"

    def __init__(self, listings: int, columns: int = 1) -> None:
        super().__init__(listings)
        self.columns = columns

    def load(self) -> float:
        """Timed from `freshetctl init` on a full table."""
        database = listings_database(self)
        self.run("fill")
        settle(database)
        self.cluster = self.resources.enter_context(Cluster(self.directory, database))
        self.cluster.configure((FILES / "freshet.toml").read_text(), columns=self.columns)
        start = time.monotonic()
        self.cluster.start(timeout=3600)
        self.address = self.cluster.node.address
        return time.monotonic() - start

    def memory(self) -> int:
        return sum(node.memory() for node in self.cluster.nodes)
