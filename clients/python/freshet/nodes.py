"""Which node to ask next, and when. Nothing here does any I/O."""

import itertools
import math
import random
import time
from collections.abc import Iterator, Sequence

import httpx

from .types import FreshetError

AVOID_S = 10
FIRST_PAUSE_S = 0.1
LONGEST_PAUSE_S = 2

FAILURES = (FreshetError, httpx.RequestError)


class Nodes:
    """Spreads calls over the nodes, and puts those that have just failed last. Thread-safe."""

    def __init__(self, urls: Sequence[str]) -> None:
        if isinstance(urls, str) or not urls or not all(url.startswith(("http://", "https://")) for url in urls):
            raise ValueError('nodes must be a list of URLs, such as ["http://10.0.0.5:7480"]')
        self._avoid_until = {url.rstrip("/"): -math.inf for url in urls}
        self._turns = itertools.count(random.randrange(len(urls)))

    def in_order(self) -> list[str]:
        now, avoid_until = time.monotonic(), self._avoid_until.copy()
        sound = [url for url, until in avoid_until.items() if until <= now]
        avoided = sorted(avoid_until.keys() - sound, key=avoid_until.__getitem__)
        first = next(self._turns) % (len(sound) or 1)
        return sound[first:] + sound[:first] + avoided

    def avoid(self, url: str, retry_after: float) -> None:
        self._avoid_until[url] = time.monotonic() + max(AVOID_S, retry_after)


class Attempts:
    """One call's way through the nodes: each node to try, with the seconds to pause before it.

    Iterating raises the last failure once a pause would end after `retry_for`, which is infinite for a live search."""

    def __init__(self, nodes: Nodes, retry_for: float) -> None:
        self._nodes = nodes
        self._retry_for = retry_for
        self._failures: list[FreshetError] = []

    def __iter__(self) -> Iterator[tuple[float, str]]:
        wait, pause, give_up_at = 0.0, FIRST_PAUSE_S, math.inf
        while True:
            self._failures = []
            for node in self._nodes.in_order():
                yield wait, node
                wait = 0
            wait = max(pause * random.uniform(0.5, 1), *(error.retry_after for error in self._failures))
            pause = min(2 * pause, LONGEST_PAUSE_S)
            give_up_at = min(give_up_at, time.monotonic() + self._retry_for)
            if time.monotonic() + wait > give_up_at:
                # What a node has said tells more than that another is down.
                raise max(self._failures, key=lambda error: error.status != 0)

    def failed(self, node: str, cause: FreshetError | httpx.RequestError) -> FreshetError:
        """Raises it unless another node may answer. A node's own 504 has used up the time that the request allowed."""
        if isinstance(cause, FreshetError):
            error = cause
        else:
            error = FreshetError("unreachable", f"{node} does not answer: {cause!r}")
            error.__cause__ = cause
        passing = error.status in (0, 429, 502, 503) or (error.status, error.code) == (504, "bad_answer")
        if not passing and not (error.status >= 500 and math.isinf(self._retry_for)):
            raise error
        return self.ended(node, error)

    def ended(self, node: str, error: FreshetError) -> FreshetError:
        """Goes on to the next node, whatever the error."""
        self._failures.append(error)
        self._nodes.avoid(node, error.retry_after)
        return error
