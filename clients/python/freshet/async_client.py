"""The client for asyncio: the twin of client.py, whose comments hold here too."""

import asyncio
import inspect
import math
import ssl
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable, Sequence
from contextlib import aclosing
from typing import Any, Generic, Self, cast, overload

import httpx

from . import calls
from .nodes import FAILURES, Attempts, Nodes
from .types import Doc, FreshetError, Hit, Result, Suggestion


class AsyncClient:
    """As `Client`. `key` may also be a coroutine function."""

    def __init__(
        self,
        nodes: Sequence[str],
        key: str | Callable[[], str | Awaitable[str]] | None = None,
        *,
        retry_for: float = 5,
        grace: float = 1,
        verify: ssl.SSLContext | bool = True,
    ) -> None:
        self._nodes = Nodes(nodes)
        self._key, self._retry_for, self._grace = key, retry_for, grace
        self._http = httpx.AsyncClient(verify=verify, limits=httpx.Limits(max_keepalive_connections=100))

    @overload
    def collection(self, name: str) -> "AsyncCollection[dict[str, Any]]":
        ...

    @overload
    def collection(self, name: str, document: type[Doc]) -> "AsyncCollection[Doc]":
        ...

    def collection(self, name: str, document: object = None) -> "AsyncCollection[Any]":
        return AsyncCollection(self, name)

    async def multi_search(self, searches: Sequence[calls.Query], **query: Any) -> Any:
        return await self._call(calls.multi_searching(searches, query))

    async def close(self) -> None:
        await self._http.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def _send(self, call: calls.Call, node: str, stream: bool = False) -> httpx.Response:
        key = self._key() if callable(self._key) else self._key
        credential = await key if inspect.isawaitable(key) else cast(str | None, key)
        return await self._http.send(call.request(self._http, node, credential, self._grace), stream=stream)

    async def _call(self, call: calls.Call) -> Any:
        attempts = Attempts(self._nodes, self._retry_for)
        for pause, node in attempts:
            await asyncio.sleep(pause)
            try:
                return calls.answer_of(await self._send(call, node))
            except FAILURES as error:
                attempts.failed(node, error)

    async def _follow(self, call: calls.Call, on_outage: Callable[[FreshetError], object]) -> AsyncGenerator[Any, None]:
        attempts = Attempts(self._nodes, math.inf)
        for pause, node in attempts:
            await asyncio.sleep(pause)
            stream = calls.LiveStream()
            try:
                async with aclosing(await self._send(call, node, stream=True)) as response:
                    if not response.is_success:
                        raise calls.problem_of(await response.aread(), response)
                    async for piece in response.aiter_bytes():
                        for result in stream.results_in(piece):
                            yield result
                        if stream.ended:
                            break
                outage = attempts.ended(node, stream.outage)
            except FAILURES as error:
                outage = attempts.failed(node, error)
            on_outage(outage)


class AsyncCollection(Generic[Doc]):
    """As `Collection`."""

    def __init__(self, client: AsyncClient, name: str) -> None:
        self._client = client
        self._name = name

    async def search(self, **query: Any) -> Result[Doc]:
        return cast("Result[Doc]", await self._client._call(calls.searching(self._name, "search", query)))

    async def hits(self, **query: Any) -> AsyncIterator[Hit[Doc]]:
        page: calls.Query | None = calls.first_page(query)
        while page:
            result = await self.search(**page)
            for hit in result["hits"]:
                yield hit
            page = calls.next_page(page, result["next"])

    async def get(self, id: str, **query: Any) -> Doc | None:
        try:
            return cast(Doc, (await self._client._call(calls.getting(self._name, id, query)))["doc"])
        except FreshetError as error:
            if error.code != "unknown_document":
                raise
            return None

    async def suggest(self, **query: Any) -> list[Suggestion]:
        return list((await self._client._call(calls.searching(self._name, "suggest", query)))["suggestions"])

    async def click(self, query_id: str, position: int | None = None) -> bool:
        return bool((await self._client._call(calls.clicking(self._name, query_id, position)))["counted"])

    def live(
        self, on_outage: Callable[[FreshetError], object] = lambda _: None, **query: Any
    ) -> AsyncGenerator[Result[Doc], None]:
        return self._client._follow(calls.following(self._name, query), on_outage)
