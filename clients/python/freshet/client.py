"""The client for threads."""

import math
import ssl
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from typing import Any, Generic, Self, cast, overload

import httpx

from . import calls
from .nodes import FAILURES, Attempts, Nodes
from .types import Doc, FreshetError, Hit, Result, Suggestion


class Client:
    """Keeps connections to the nodes until it is closed. Thread-safe.

    `key` is a key or a token; a function is asked before each request, and so can renew a token. `retry_for` is how
    long to go on after every node has failed once, and `grace` how long past a request's timeout_ms a node may stay
    silent, both in seconds. `verify` names the authorities to trust."""

    def __init__(
        self,
        nodes: Sequence[str],
        key: str | Callable[[], str] | None = None,
        *,
        retry_for: float = 5,
        grace: float = 1,
        verify: ssl.SSLContext | bool = True,
    ) -> None:
        self._nodes = Nodes(nodes)
        self._key, self._retry_for, self._grace = key, retry_for, grace
        self._http = httpx.Client(verify=verify, limits=httpx.Limits(max_keepalive_connections=100))

    @overload
    def collection(self, name: str) -> "Collection[dict[str, Any]]":
        ...

    @overload
    def collection(self, name: str, document: type[Doc]) -> "Collection[Doc]":
        ...

    def collection(self, name: str, document: object = None) -> "Collection[Any]":
        """`document` is the type that `freshetctl types` writes for it."""
        return Collection(self, name)

    def multi_search(self, searches: Sequence[calls.Query], **query: Any) -> Any:
        return self._call(calls.multi_searching(searches, query))

    def close(self) -> None:
        self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _send(self, call: calls.Call, node: str, stream: bool = False) -> httpx.Response:
        key = self._key() if callable(self._key) else self._key
        return self._http.send(call.request(self._http, node, key, self._grace), stream=stream)

    def _call(self, call: calls.Call) -> Any:
        attempts = Attempts(self._nodes, self._retry_for)
        for pause, node in attempts:
            time.sleep(pause)
            try:
                return calls.answer_of(self._send(call, node))
            except FAILURES as error:
                attempts.failed(node, error)

    def _follow(self, call: calls.Call, on_outage: Callable[[FreshetError], object]) -> Generator[Any, None, None]:
        attempts = Attempts(self._nodes, math.inf)
        for pause, node in attempts:
            time.sleep(pause)
            stream = calls.LiveStream()
            try:
                with closing(self._send(call, node, stream=True)) as response:
                    if not response.is_success:
                        raise calls.problem_of(response.read(), response)
                    for piece in response.iter_bytes():
                        yield from stream.results_in(piece)
                        if stream.ended:
                            break
                outage = attempts.ended(node, stream.outage)
            except FAILURES as error:
                outage = attempts.failed(node, error)
            on_outage(outage)


class Collection(Generic[Doc]):
    """Keyword arguments are the parameters of the HTTP API."""

    def __init__(self, client: Client, name: str) -> None:
        self._client = client
        self._name = name

    def search(self, **query: Any) -> Result[Doc]:
        return cast("Result[Doc]", self._client._call(calls.searching(self._name, "search", query)))

    def hits(self, **query: Any) -> Iterator[Hit[Doc]]:
        """Every hit, page after page. `limit` is the size of a page."""
        page: calls.Query | None = calls.first_page(query)
        while page:
            result = self.search(**page)
            yield from result["hits"]
            page = calls.next_page(page, result["next"])

    def get(self, id: str, **query: Any) -> Doc | None:
        try:
            return cast(Doc, self._client._call(calls.getting(self._name, id, query))["doc"])
        except FreshetError as error:
            if error.code != "unknown_document":
                raise
            return None

    def suggest(self, **query: Any) -> list[Suggestion]:
        return list(self._client._call(calls.searching(self._name, "suggest", query))["suggestions"])

    def click(self, query_id: str, position: int | None = None) -> bool:
        """Reports a click on a hit, whose position counts from 1 over all pages. False if it was not counted."""
        return bool(self._client._call(calls.clicking(self._name, query_id, position))["counted"])

    def live(
        self, on_outage: Callable[[FreshetError], object] = lambda _: None, **query: Any
    ) -> Generator[Result[Doc], None, None]:
        """The result, and then each that differs, from whichever node answers. It ends only with a 4xx.

        `on_outage` is called when results stop coming; the next result ends the outage."""
        return self._client._follow(calls.following(self._name, query), on_outage)
