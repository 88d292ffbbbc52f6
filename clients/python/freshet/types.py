"""What nodes and workers send. A number with a point is a Decimal, so that none loses a digit."""

from decimal import Decimal
from typing import Any, Generic, Literal, NotRequired, TypeAlias, TypedDict, TypeVar

Doc = TypeVar("Doc")

Number: TypeAlias = Decimal | int
Float: TypeAlias = Number | Literal["Infinity", "-Infinity"]  # float() takes each of them


class Point(TypedDict):
    lat: Number
    lon: Number


class Explanation(TypedDict):
    """A part of a score."""

    type: str
    score: NotRequired[Number]
    details: NotRequired[list["Explanation"]]
    words: NotRequired[str]
    idf: NotRequired[Number]
    weight: NotRequired[Number]
    field: NotRequired[str]
    field_weight: NotRequired[Number]
    term: NotRequired[str]
    via: NotRequired[str]
    expression: NotRequired[str]
    similarity: NotRequired[Number]
    rule: NotRequired[str]
    effect: NotRequired[str]


class WhyNot(TypedDict):
    id: str
    matches: bool
    reasons: list[dict[str, str]]
    explain: NotRequired[Explanation]


class Hit(TypedDict, Generic[Doc]):
    id: str
    score: Number
    doc: Doc
    collection: NotRequired[str]  # in a merged multi-search
    explain: NotRequired[Explanation]
    highlight: NotRequired[dict[str, str | None]]
    snippet: NotRequired[dict[str, str | None]]
    distance_m: NotRequired[Number | None]
    similarity: NotRequired[Number | None]
    group: NotRequired[Any]
    group_count: NotRequired[int]
    group_hits: NotRequired[list[Any]]
    group_stats: NotRequired[dict[str, Any]]
    group_values: NotRequired[dict[str, list[Any]]]


class Result(TypedDict, Generic[Doc]):
    hits: list[Hit[Doc]]
    total: int | None
    next: str | None
    facets: NotRequired[dict[str, list[dict[str, Any]]]]
    stats: NotRequired[dict[str, dict[str, Any]]]
    aggregates: NotRequired[dict[str, Any]]
    redirect: NotRequired[str]
    data: NotRequired[Any]
    corrected_q: NotRequired[str]
    corrections: NotRequired[list[dict[str, str]]]
    dropped: NotRequired[list[str]]
    semantic: NotRequired[dict[str, Any]]
    why_not: NotRequired[WhyNot]
    rules: NotRequired[list[dict[str, Any]]]  # those that fired, with explain or why_not
    query_id: NotRequired[str]  # for click(), if the search was counted
    partial: bool
    as_of: str
    lag_ms: Number
    took_ms: Number


class Suggestion(TypedDict):
    text: str
    count: int
    popular: NotRequired[bool]


class Event(TypedDict):
    id: str
    name: str
    key: str | None
    xid: str  # for after_xid
    created_at: str
    attempt: NotRequired[int]  # absent from a webhook with stable_body
    row: NotRequired[dict[str, Any] | None]


class FreshetError(Exception):
    """`code` is a node's, such as "invalid_cursor"; or "unreachable", "bad_answer" or "bad_signature".

    `status` is 0 if no node answered. `retry_after` is in seconds."""

    def __init__(self, code: str, detail: str, status: int = 0, retry_after: float = 0) -> None:
        super().__init__(code, detail, status, retry_after)
        self.code = code
        self.detail = detail
        self.status = status
        self.retry_after = retry_after

    def __str__(self) -> str:
        return self.detail
