"""The loop of a consumer that pulls its events, on a connection of psycopg 3."""

import asyncio
import json
import threading
import time
from collections.abc import Awaitable, Callable, Generator
from contextlib import suppress
from typing import Any, NamedTuple

from .types import Event

RECEIVE = """
select receipt::text, json_build_object(
  'id', id::text, 'name', name, 'key', key, 'xid', xid::text, 'created_at', created_at, 'attempt', attempt)::text
from freshet.receive(%s, %s, %s)"""
RENEW = "select receipt::text from unnest(%s::uuid[]) receipt where freshet.renew(receipt, %s)"


class _Statement(NamedTuple):
    sql: str
    values: list[object]


def _one_batch(consumer: str, batch: int, lease: float) -> Generator[_Statement | Event | None, Any, None]:
    """Yields a statement, for its rows; an event, for its handler's error if any; or None, for a pause."""
    leased_at = time.monotonic()
    held = dict((yield _Statement(RECEIVE, [consumer, batch, f"{lease} s"])))
    if not held:
        yield None
    while held:
        receipt = next(iter(held))
        error = yield json.loads(held.pop(receipt))
        if error is None:
            yield _Statement("select freshet.ack(%s)", [receipt])
        else:
            yield _Statement("select freshet.nack(%s, %s)", [receipt, ascii(error)])
        if held and time.monotonic() - leased_at > lease / 3:
            leased_at = time.monotonic()
            kept = yield _Statement(RENEW, [list(held), f"{lease} s"])
            held = {receipt: held[receipt] for receipt, in kept}


def _tuples(cursor: object) -> type[tuple[Any, ...]]:
    return tuple


def _require_autocommit(connection: Any) -> None:
    if not connection.autocommit:
        raise ValueError("a consumer needs a connection with autocommit=True")


def consume(
    connection: Any,
    consumer: str,
    handle: Callable[[Event], object],
    *,
    stop: threading.Event | None = None,
    batch: int = 10,
    lease: float = 30,
    poll: float = 0.2,
) -> None:
    """Hands a consumer's events to `handle` until `stop` is set. If that raises, the event is retried later.

    It takes `batch` events at once, and pauses for `poll` seconds when there are none. A handler has at least two
    thirds of `lease` seconds before its event may go to another."""
    _require_autocommit(connection)
    stopped = stop or threading.Event()
    cursor = connection.cursor(row_factory=_tuples)

    def run(step: _Statement | Event | None) -> object:
        if isinstance(step, _Statement):
            return cursor.execute(*step).fetchall()
        if step is None:
            return stopped.wait(poll)
        try:
            handle(step)
        except Exception as error:
            return error
        return None

    while not stopped.is_set():
        steps, outcome = _one_batch(consumer, batch, lease), None
        with suppress(StopIteration):
            while True:
                outcome = run(steps.send(outcome))


async def consume_async(
    connection: Any,
    consumer: str,
    handle: Callable[[Event], Awaitable[object]],
    *,
    stop: asyncio.Event | None = None,
    batch: int = 10,
    lease: float = 30,
    poll: float = 0.2,
) -> None:
    """As `consume`, on an AsyncConnection."""
    _require_autocommit(connection)
    cursor = connection.cursor(row_factory=_tuples)

    async def run(step: _Statement | Event | None) -> object:
        if isinstance(step, _Statement):
            return await (await cursor.execute(*step)).fetchall()
        if step is None:
            await asyncio.sleep(poll)
            return None
        try:
            await handle(step)
        except Exception as error:
            return error
        return None

    while not (stop and stop.is_set()):
        steps, outcome = _one_batch(consumer, batch, lease), None
        with suppress(StopIteration):
            while True:
                outcome = await run(steps.send(outcome))
