"""Bids and new titles beside the searches, and the time until they can be found."""

import random
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from threading import Event
from typing import NamedTuple

from bench.systems.system import System

RATE = 2000
BATCH = 20  # the small bulks in which a connector would hand them to a search engine
CONNECTIONS = 4
BURST = 50_000
LONGEST_WAIT_SECONDS = 600


class Written(NamedTuple):
    """One product of a batch."""

    due: float
    id: int
    price: int
    xid: str


@dataclass
class Writes:
    count: int = 0
    per_second: float = 0  # known at the end, when all are searchable, so a backlog cannot flatter it
    batches: deque[Written] = field(default_factory=deque)


def _write(system: System, lane: int, dues: Iterator[float], batch: int, retitled: float, writes: Writes) -> None:
    """Each connection has products of its own, so that `system.products` holds what was written last."""
    products = system.products
    draw = random.Random()
    own = range(lane, len(products), CONNECTIONS)
    with system.writer() as write:
        for due in dues:
            changed = [products[id] for id in draw.sample(own, min(batch, len(own)))]
            titles = round(retitled * len(changed))
            for place, product in enumerate(changed):
                title = draw.choice(products).title if place < titles else product.title
                changed[place] = products[product.id] = product._replace(price=product.price + 25, title=title)
            writes.batches.append(Written(due, changed[0].id, changed[0].price, write(changed, titles > 0)))
            writes.count += len(changed)


@contextmanager
def _writing(system: System, dues: Callable[[int], Iterator[float]], batch: int, retitled: float) -> Iterator[Writes]:
    writes = Writes()
    start = time.monotonic()
    with ThreadPoolExecutor(CONNECTIONS) as pool:
        lanes = [pool.submit(_write, system, n, dues(n), batch, retitled, writes) for n in range(CONNECTIONS)]
        yield writes
    for lane in lanes:
        lane.result()
    system.catch_up()
    writes.per_second = writes.count / (time.monotonic() - start)


@contextmanager
def steady_writes(system: System, retitled: float) -> Iterator[Writes]:
    """`RATE` a second, of which this share also changes the title."""
    stop = Event()

    def dues(lane: int) -> Iterator[float]:
        due = time.monotonic() + lane * BATCH / RATE
        while not stop.wait(max(0, due - time.monotonic())):
            yield due
            due += CONNECTIONS * BATCH / RATE

    with _writing(system, dues, BATCH, retitled) as writes:
        try:
            yield writes
        finally:
            stop.set()


def burst_rate(system: System) -> float:
    """Bids a second, in batches of 1,000 that are sent as fast as they are taken."""
    batches = 1 + min(BURST, len(system.products)) // (1000 * CONNECTIONS)
    with _writing(system, lambda _: iter([0.0] * batches), 1000, 0) as writes:
        pass
    return writes.per_second


def delays(system: System, writes: Writes, count: int) -> list[float]:
    """Seconds from when each of the first batches was due, so with any queue, until a search showed it."""
    seen: list[float] = []
    awaited: list[Written] = []
    deadline = time.monotonic() + count * BATCH / RATE + LONGEST_WAIT_SECONDS
    while len(seen) < count:
        if time.monotonic() > deadline:
            raise TimeoutError(f"{system.title} showed only {len(seen)} of {count} writes")
        while writes.batches and len(awaited) < min(1000, count - len(seen)):
            awaited.append(writes.batches.popleft())
        if not awaited:
            time.sleep(0.0005)
            continue
        prices = system.prices([written.id for written in awaited], awaited[0].xid)
        now = time.monotonic()
        seen += [now - written.due for written in awaited if prices[written.id] >= written.price]
        awaited = [written for written in awaited if prices[written.id] < written.price]
        if awaited:
            time.sleep((now - awaited[0].due) / 50)  # asking more often would cost more than it tells
    return seen
