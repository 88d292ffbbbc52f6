"""Loads that are legal but lopsided, for `scripts/bench neighbours` and `scripts/chaos`."""

from collections.abc import Callable
from contextlib import AbstractContextManager

from . import searches, writes
from .stage import CONFIG, FULL, SMALL, Sizes, Stage, create_tables

# Each lasts for as long as its block, and then takes back what it left.
LOADS: dict[str, Callable[[Stage], AbstractContextManager[None]]] = {
    "slow-consumer": writes.slow_consumer,
    "large-statement": writes.large_statement,
    "renamed-seller": writes.renamed_seller,
    "slow-source": writes.slow_source,
    "oversized-rows": writes.oversized_rows,
    "growing-rows": writes.growing_rows,
    "large-multi-search": searches.large_multi_search,
    "unread-answers": searches.unread_answers,
    "many-facets": searches.many_facets,
    "swollen-cursor": searches.swollen_cursor,
    "long-highlights": searches.long_highlights,
    "slow-searches": searches.slow_searches,
    "waiting-searches": searches.waiting_searches,
    "waiting-live-searches": searches.waiting_live_searches,
}

__all__ = ["CONFIG", "FULL", "LOADS", "SMALL", "Sizes", "Stage", "create_tables"]
