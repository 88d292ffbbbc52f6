"""Loads on the primary, the feeder and the worker."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from .stage import Stage

OVERSIZED_BYTES = 20_000_000
GROW = "update uploads set body = repeat('hay ' || id || ' ', %s / (5 + length(id::text))) where id <= %s"


@contextmanager
def _between(stage: Stage, undo: str, statement: str, *params: object) -> Iterator[None]:
    stage.sql(statement, *params)
    stage.outcomes["done"] += 1
    yield
    stage.sql(undo)


@contextmanager
def slow_consumer(stage: Stage) -> Iterator[None]:
    """Many quick events, then some that each hold a row that is being bid on for 40 ms."""
    events = "select count(freshet.emit('VIEW', greatest(n, 0)::text)) from generate_series(1 - %s, %s) n"
    stage.sql(events, stage.sizes.quick_events, stage.sizes.slow_events)
    stage.outcomes["done"] += 1
    yield
    stage.cluster.ctl("events", "discard", "views", "--all", "--queued")


def large_statement(stage: Stage) -> AbstractContextManager[None]:
    """One statement changes every row of a large table."""
    return stage.repeating(lambda: stage.sql("update stock set count = count + 1"), pause=10)


def renamed_seller(stage: Stage) -> AbstractContextManager[None]:
    """A seller with most of the listings is renamed every 0.3 s."""
    return stage.repeating(lambda: stage.sql("update sellers set name = md5(name) where id = 2"), pause=0.3)


def slow_source(stage: Stage) -> AbstractContextManager[None]:
    """Another collection's source takes a minute."""
    wake = "select pg_cancel_backend(pid) from pg_stat_activity where wait_event = 'PgSleep' and query ~ 'pause'"
    return _between(stage, f"begin; update reports set seconds = 0; commit; {wake}", "update reports set seconds = 60")


def oversized_rows(stage: Stage) -> AbstractContextManager[None]:
    """Rows of 20 MB are set aside."""
    return _between(stage, "update uploads set body = ''", GROW, OVERSIZED_BYTES, stage.sizes.uploads // 2)


def growing_rows(stage: Stage) -> AbstractContextManager[None]:
    """One statement makes small rows very long."""
    return _between(stage, "update uploads set body = ''", GROW, stage.sizes.long_bytes, stage.sizes.uploads)
