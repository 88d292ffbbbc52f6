"""The tables and the cluster that the loads work on."""

import threading
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import psycopg
from localcluster import Cluster, Database, Service

CONFIG = Path(__file__).with_name("config.toml").read_text()


@dataclass(frozen=True)
class Sizes:
    listings: int  # of the small seller, from the id 1 up
    large_seller: int
    stock: int
    articles: int  # of 21 KB
    long_bytes: int  # of five more articles, and of an upload that has grown
    uploads: int
    quick_events: int
    slow_events: int
    connections: int  # that do not read, and searches in a multi-search
    waiting: int


FULL = Sizes(10_000, 100_000, 600_000, 1000, 10_000_000, 60, 20_000, 500, 100, 4200)
# Still above the thresholds at which the feeder takes its paths for large changes.
SMALL = Sizes(100, 5500, 5500, 20, 100_000, 4, 500, 10, 10, 50)


def create_tables(database: Database, sizes: Sizes) -> None:
    database.sql(Path(__file__).with_name("schema.sql").read_text())
    counts = [sizes.listings, sizes.large_seller, sizes.stock, sizes.articles, sizes.long_bytes, sizes.uploads]
    database.sql("call fill(%s, %s, %s, %s, %s, %s)", counts)


@dataclass
class Stage:
    cluster: Cluster
    node: Service  # which gets the heavy searches
    sizes: Sizes
    outcomes: Counter[str] = field(default_factory=Counter)  # of the heavy work: "done", a status, or "cut off"

    def sql(self, statement: str, *params: object) -> None:
        """On a connection of its own, so any thread may call it."""
        with self.cluster.primary.connect() as connection:
            connection.execute(statement, params or None)

    def post(self, route: str, body: object) -> str:
        return str(self.node.request("POST", route, body).status)

    @contextmanager
    def repeating(self, work: Callable[[], str | None], pause: float, threads: int = 1) -> Iterator[None]:
        """At least once on each thread. A server that is away is an outcome like any other."""
        stop = threading.Event()

        def repeat() -> None:
            while True:
                try:
                    self.outcomes[work() or "done"] += 1
                except (OSError, psycopg.OperationalError):
                    self.outcomes["cut off"] += 1
                if stop.wait(pause):
                    return

        with ThreadPoolExecutor(threads) as pool:
            running = [pool.submit(repeat) for _ in range(threads)]
            try:
                yield
            finally:
                stop.set()
        for thread in running:
            thread.result()
