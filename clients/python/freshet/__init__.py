"""A client for Freshet, for threads and for asyncio."""

from .async_client import AsyncClient, AsyncCollection
from .client import Client, Collection
from .consumer import consume, consume_async
from .filters import Filter, all_of, any_of, field, where
from .signatures import sign_token, verify_webhook
from .types import Event, Explanation, Float, FreshetError, Hit, Number, Point, Result, Suggestion, WhyNot

__all__ = [
    "AsyncClient",
    "AsyncCollection",
    "Client",
    "Collection",
    "Event",
    "Explanation",
    "Filter",
    "Float",
    "FreshetError",
    "Hit",
    "Number",
    "Point",
    "Result",
    "Suggestion",
    "WhyNot",
    "all_of",
    "any_of",
    "consume",
    "consume_async",
    "field",
    "sign_token",
    "verify_webhook",
    "where",
]
