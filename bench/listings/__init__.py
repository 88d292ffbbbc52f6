"""Generated listings in PostgreSQL, which is also the search DB, with a feeder and a node for each column."""

import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from localcluster import Cluster, Postgres

from bench.database import SETTINGS, settle
from bench.tools import run_tool

SCHEMA = Path(__file__).with_name("listings.sql").read_text()
CONFIG = Path(__file__).with_name("listings.toml").read_text()
WARM_UP_SECONDS = 5
# Each round, every word gets another ending, so that no term of an earlier round is left.
REWRITE = r"""
update listings set title = regexp_replace(title, '(q[a-z]q)?( |$)', 'q' || chr(97 + %s %% 26) || 'q\2', 'g')
where id between %s and %s
"""
REWRITE_CHUNK = 20_000


@dataclass
class Listings:
    cluster: Cluster
    count: int
    load_seconds: float  # from `freshetctl init` on a full table until all of it is searchable

    @property
    def options(self) -> dict[str, object]:
        """What tells freshet-bench where they are."""
        return {"address": self.cluster.node.address, "database": self.cluster.primary.url, "listings": self.count}

    def run(self, command: str, **options: object) -> Any:
        """A subcommand of freshet-bench."""
        return run_tool("freshet-bench", command, **self.options, **options)


@contextmanager
def serve_listings(count: int, columns: int = 1, node_options: Sequence[object] = ()) -> Iterator[Listings]:
    with Postgres(SETTINGS) as server, tempfile.TemporaryDirectory(prefix="freshet-bench-") as directory:
        database = server.create_database()
        database.sql(SCHEMA)
        run_tool("freshet-bench", "fill", database=database.url, listings=count)
        settle(database)
        with Cluster(Path(directory), database) as cluster:
            cluster.configure(CONFIG, columns=columns)
            start = time.monotonic()
            cluster.start(replicas=0)
            for column in range(columns):
                cluster.start_node(column, "--data-dir", cluster.directory / f"column{column}", *node_options)
            cluster.sync(3600)
            yield Listings(cluster, count, time.monotonic() - start)


def rewrite_titles(listings: Listings, round: int) -> None:
    """Returns when search shows them."""
    for first in range(1, listings.count + 1, REWRITE_CHUNK):
        listings.cluster.primary.sql(REWRITE, [round, first, first + REWRITE_CHUNK - 1])
    listings.cluster.sync(600)
