"""Requests and answers, for both clients. Nothing here does any I/O."""

import json
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from email.utils import parsedate_to_datetime
from typing import Any
from urllib.parse import quote, urlencode
from uuid import UUID

import httpx

from .filters import number
from .types import FreshetError

NODE_TIMEOUT_MS = 2000
HEARTBEAT_MS = 5000

Query = Mapping[str, Any]


def to_json(value: object) -> str:
    match value:
        case Mapping():
            return "{" + ",".join(f"{json.dumps(name)}:{to_json(member)}" for name, member in value.items()) + "}"
        case list() | tuple() | set() | frozenset():
            return "[" + ",".join(map(to_json, value)) + "]"
        case Decimal():
            return number(value)
        case date():
            return json.dumps(value.isoformat())
        case UUID():
            return json.dumps(str(value))
    if hasattr(value, "tolist"):  # a vector or a number of NumPy or PyTorch
        return to_json(value.tolist())
    return json.dumps(value, allow_nan=False)


def from_json(text: str | bytes) -> Any:
    try:
        return json.loads(text, parse_float=Decimal)
    except ValueError as error:
        raise FreshetError("bad_answer", f"this is not JSON: {text[:200]!r}") from error


@dataclass(frozen=True)
class Call:
    path: str
    body: str | None  # without one, it is a GET
    silence: float  # the seconds for which a node may rightly send nothing

    def request(
        self, http: httpx.Client | httpx.AsyncClient, node: str, key: str | None, grace: float
    ) -> httpx.Request:
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        headers |= {"Content-Type": "application/json"} if self.body else {}
        timeout = httpx.Timeout(self.silence + grace, pool=None)
        method = "POST" if self.body else "GET"
        return http.build_request(method, node + self.path, content=self.body, headers=headers, timeout=timeout)


def _timeout(*queries: Query) -> float:
    given = [query["timeout_ms"] for query in queries if query.get("timeout_ms") is not None]
    return float(max(given, default=NODE_TIMEOUT_MS)) / 1000


def _segment(text: str) -> str:
    return quote(text, safe="").replace(".", "%2E")  # so that ".." is not resolved


def searching(collection: str, route: str, query: Query) -> Call:
    return Call(f"/v1/collections/{_segment(collection)}/{route}", to_json(query), _timeout(query))


def multi_searching(searches: Sequence[Query], query: Query) -> Call:
    return Call("/v1/multi-search", to_json({**query, "searches": searches}), _timeout(query, *searches))


def getting(collection: str, id: str, query: Query) -> Call:
    given = {name: value for name, value in query.items() if value is not None}
    path = f"/v1/collections/{_segment(collection)}/docs/{_segment(id)}?{urlencode(given, doseq=True)}"
    return Call(path, None, _timeout(query))


def clicking(collection: str, query_id: str, position: int | None) -> Call:
    return searching(collection, "clicks", {"query_id": query_id, "position": position})


def following(collection: str, query: Query) -> Call:
    heartbeat_ms = max(1000, query.get("heartbeat_ms") or HEARTBEAT_MS)
    call = searching(collection, "live", {**query, "heartbeat_ms": heartbeat_ms})
    return Call(call.path, call.body, max(call.silence, 2 * heartbeat_ms / 1000))


def first_page(query: Query) -> Query:
    return {"limit": 1000, "total": "none", **query}


def next_page(page: Query, cursor: str | None) -> Query | None:
    return {**page, "offset": None, "cursor": cursor} if cursor else None


def _retry_after(header: str) -> float:
    try:
        return int(header) if header.isdecimal() else max(0, parsedate_to_datetime(header).timestamp() - time.time())
    except ValueError:
        return 0


def problem_of(body: bytes, response: httpx.Response | None = None) -> FreshetError:
    """The error that a problem document stands for. A proxy may have sent anything else."""
    try:
        problem = dict(json.loads(body))
    except (ValueError, TypeError):
        problem = {}
    status = response.status_code if response else problem.get("status", 0)
    detail = problem.get("detail", f"HTTP {status}: {body[:200].decode(errors='replace')}")
    retry_after = _retry_after(response.headers.get("Retry-After", "")) if response else 0
    return FreshetError(problem.get("code", "bad_answer"), detail, status, retry_after)


def answer_of(response: httpx.Response) -> Any:
    if not response.is_success:
        raise problem_of(response.content, response)
    return from_json(response.content)


class LiveStream:
    """Reads the server-sent events of a live search."""

    def __init__(self) -> None:
        self._rest = bytearray()
        self.outage = FreshetError("unreachable", "the node ended the stream")
        self.ended = False

    def results_in(self, piece: bytes) -> Iterator[Any]:
        self._rest += piece
        if b"\n" not in piece:
            return
        *events, self._rest = self._rest.split(b"\n\n")
        for event in events:
            fields = dict(line.partition(b": ")[::2] for line in bytes(event).split(b"\n"))
            if fields.get(b"event") == b"result":
                yield from_json(fields[b"data"])
            elif fields.get(b"event") == b"problem":
                # If it is the request's fault, the next node will refuse it. A token may have been renewed by then.
                self.outage, self.ended = problem_of(fields[b"data"]), True
                return
