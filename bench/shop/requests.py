"""What a shop asks of its search, in terms that every engine shares."""

import bisect
import math
from dataclasses import dataclass, field, replace

from .catalogue import unfinished

PRICE_BANDS = (0, 1000, 5000, 20000)
FACET_VALUES = 20


def band_of(price: int) -> int:
    return PRICE_BANDS[bisect.bisect_right(PRICE_BANDS, price) - 1]


def boost_of(popularity: int) -> float:
    return 1 + math.log1p(popularity) / 10


@dataclass(frozen=True)
class Request:
    """Every word must match, and hits come with all their fields."""

    title: str
    words: bool = True
    prefix: bool = False  # the last word may be unfinished
    scoped: bool = False  # only active products; for Freshet, by the key's filter
    boosted: bool = False  # by `boost_of`
    total: bool = False
    facets: bool = False  # category, brand and price band
    highlight: bool = False
    limit: int = 10
    grouped: bool = False  # one hit for all variants of a product

    def typed(self, query: str) -> str:
        return "" if not self.words else unfinished(query) if self.prefix else query


REQUESTS = {
    "plain": Request("Plain"),
    "default": Request("Default", total=True),
    "boosted": Request("Boosted", boosted=True),
    "scoped": Request("Scoped", scoped=True),
    "page": Request("Page", scoped=True, boosted=True, total=True, facets=True, highlight=True, limit=24),
    "typing": Request("Typing", prefix=True, scoped=True, boosted=True, highlight=True),
    "landing": Request("Landing", words=False, scoped=True, boosted=True, total=True, facets=True, limit=24),
}
REQUESTS["grouped"] = replace(REQUESTS["page"], title="Grouped page", grouped=True)


@dataclass
class Hit:
    id: int
    title: str
    price: int
    highlight: str = ""


@dataclass
class Answer:
    hits: list[Hit]
    total: int | None = None
    facets: dict[str, dict[str, int]] = field(default_factory=dict)  # a price band goes by its start, as text
    counts_products: bool = False  # and not their variants
