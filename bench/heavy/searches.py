"""Loads on a node."""

import base64
import ctypes
import socket
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from urllib.parse import urlencode

from .stage import Stage

PAUSE = 0.1
LONG_PAGE = {"filter": "_id > 0", "limit": 1000}


def _searching(stage: Stage, collection: str, threads: int = 1, **search: object) -> AbstractContextManager[None]:
    return stage.repeating(lambda: stage.post(f"/v1/collections/{collection}/search", search), PAUSE, threads)


@contextmanager
def _unread(stage: Stage, route: str, searches: list[dict[str, object]]) -> Iterator[None]:
    """A connection for each search, which reads nothing until the end."""
    host, _, port = stage.node.address.partition(":")
    with ExitStack() as stack:
        clients = [stack.enter_context(socket.create_connection((host, int(port)), 60)) for _ in searches]
        for client, search in zip(clients, searches):
            client.sendall(f"GET /v1/collections/{route}?{urlencode(search)} HTTP/1.1\r\nHost: {host}\r\n\r\n".encode())
        yield
        for client in clients:
            client.setblocking(False)
            try:
                stage.outcomes[client.recv(len("HTTP/1.1 200"))[-3:].decode() or "cut off"] += 1
            except OSError as error:
                stage.outcomes["waiting" if isinstance(error, BlockingIOError) else "cut off"] += 1


@contextmanager
def _waiting(stage: Stage, route: str, count: int) -> Iterator[None]:
    with stage.cluster.primary.connect() as connection:
        connection.execute("begin")
        [(xid,)] = connection.execute("select pg_current_xact_id()::text")
        # They differ, or a node could share their work.
        with _unread(stage, route, [{"q": f"lamp{n}", "after_xid": xid, "timeout_ms": 60_000} for n in range(count)]):
            yield
        connection.close()


def large_multi_search(stage: Stage) -> AbstractContextManager[None]:
    """Multi-searches for pages of 1,000 long documents each."""
    searches = [LONG_PAGE | {"collection": "articles"}] * stage.sizes.connections
    return stage.repeating(lambda: stage.post("/v1/multi-search", {"searches": searches}), PAUSE)


def unread_answers(stage: Stage) -> AbstractContextManager[None]:
    """Connections ask for such a page, and do not read."""
    return _unread(stage, "articles/search", [LONG_PAGE] * stage.sizes.connections)


def many_facets(stage: Stage) -> AbstractContextManager[None]:
    """128 facets of 10,000 values."""
    return _searching(stage, "listings", facets=[f"code AS code{n}" for n in range(128)], facet_limit=10_000)


def swollen_cursor(stage: Stage) -> AbstractContextManager[None]:
    """Cursors of a few hundred bytes that unpack to four million clauses."""
    real = base64.urlsafe_b64decode(stage.node.search("listings", timeout_ms=60_000)["next"] + "==")
    # As in searchnode/parse/cursor.cpp: the search's hash, no time, no position, and a plan of 4 MB less 128 bytes.
    search_hash = real[2 : next(place for place in range(2, len(real)) if real[place] < 0x80) + 1]
    body = search_hash + b"\x00\x00\x01\x80\xff\xff\x01" + bytes((4 << 20) - 128)
    zstd, xxhash = ctypes.CDLL("libzstd.so.1"), ctypes.CDLL("libxxhash.so.0")
    frame = ctypes.create_string_buffer(4096)
    size = zstd.ZSTD_compress(frame, ctypes.c_size_t(len(frame)), body, ctypes.c_size_t(len(body)), 1)
    cursor = b"\x01\x01" + frame.raw[:size]
    cursor += xxhash.XXH3_64bits(cursor, ctypes.c_size_t(len(cursor))).to_bytes(4, "little", signed=True)
    return _searching(stage, "listings", threads=4, cursor=base64.urlsafe_b64encode(cursor).decode().rstrip("="))


def long_highlights(stage: Stage) -> AbstractContextManager[None]:
    """Five very long documents are highlighted, within 300 ms."""
    return _searching(stage, "articles", threads=2, q="needle", highlight="body", timeout_ms=300)


def slow_searches(stage: Stage) -> AbstractContextManager[None]:
    """Searches that score and count every listing."""
    return _searching(stage, "listings", threads=4, q="l* b* steel", boost="sqrt(price)", facets="code,seller")


def waiting_searches(stage: Stage) -> AbstractContextManager[None]:
    """More searches than may be pending wait for an open transaction."""
    return _waiting(stage, "listings/search", stage.sizes.waiting)


def waiting_live_searches(stage: Stage) -> AbstractContextManager[None]:
    """64 live searches wait for an open transaction."""
    return _waiting(stage, "listings/live", 64)
