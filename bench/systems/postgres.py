"""PostgreSQL's own full-text search."""

import time

from localcluster import Database, Postgres

from .system import FILES, System

# Commits are synchronous and durable, as by default.
SETTINGS = {"shared_buffers": "4GB", "max_wal_size": "16GB", "checkpoint_timeout": "30min", "jit": "off"}
SETTINGS |= {"maintenance_work_mem": "1GB", "random_page_cost": "1.1"}


def listings_database(system: System, schema: str = "listings.sql") -> Database:
    """An empty table of listings on a server of its own."""
    database = system.resources.enter_context(Postgres(SETTINGS)).create_database()
    database.sql((FILES / schema).read_text())
    system.database = database.url
    return database


def settle(database: Database) -> None:
    """Does the housekeeping after a load now, so that it does not fall into a measurement."""
    with database.connect(user="postgres") as admin:
        admin.execute("vacuum analyze")
        admin.execute("checkpoint")


class PostgresGin(System):
    name = "postgres"

    def load(self) -> float:
        database = listings_database(self)
        database.sql(
            "alter table listings add words tsvector generated always as (to_tsvector('simple', title)) stored"
        )
        database.sql(f"alter database {database.name} set max_parallel_workers_per_gather = 0")
        database.sql(f"alter database {database.name} set work_mem = '64MB'")
        start = time.monotonic()
        self.run("fill")
        database.sql("create index on listings using gin (words) where status = 'active'")
        database.sql("create index on listings (category, ends_at) where status = 'active'")
        seconds = time.monotonic() - start
        settle(database)
        return seconds
