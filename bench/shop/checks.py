"""Compares an engine's answers with a scan of the products.

Engines cut and stem text in their own ways, so a scan gives two sets for a query: the products that any engine must
find, and those that one may. Without words the two are equal, and the check is exact.
"""

import re
import statistics
import string
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain

from .catalogue import WORD, Product
from .requests import FACET_VALUES, Answer, Request, band_of, boost_of

Search = Callable[[Request, str], Answer]

CHECKED_QUERIES = 16
SHORTEST_WORD = 6  # above any engine's stop words
TYPED_LETTERS = 4  # of an unfinished word: few enough to begin its stem too
DEPTH = 100  # of the ranking whose head the hits must be
NOT_LETTERS = bytes(set(range(128)) - set(b"\0" + string.ascii_lowercase.encode()))
FACETS: dict[str, Callable[[Product], str | None]] = {
    "category": lambda product: product.category,
    "brand": lambda product: product.brand,
    "price": lambda product: str(band_of(product.price)),
}


@dataclass
class Verdict:
    asked: int
    faults: list[str]  # at most one for each answer
    ranking: float | None  # 1 is as good as BM25 times the boost, and 0 as good as any ten matches


def _root(word: str) -> bytes:
    """Letters that all its forms have, such as `can` for `canned`, and `tr` for `trying`."""
    return re.sub(r"(.)\1$", r"\1", word[: min(4, len(word) - 1)]).rstrip("iy").encode()


class Scan:
    def __init__(self, products: Sequence[Product]) -> None:
        self.products = products
        texts = "\0".join(f"{product.title}{product.description or ''}" for product in products)
        folded = unicodedata.normalize("NFKD", texts).casefold().encode("ascii", "ignore")
        self._letters = folded.translate(None, NOT_LETTERS).split(b"\0")
        self._mean_length = statistics.fmean(len(WORD.findall(product.title)) for product in products[:10_000])
        self._found: dict[str, list[Product]] = {}

    def queries(self) -> list[str]:
        """Plain words: half are the commonest, where engines prune most, and half are one or two of any title."""
        titles = (product.title.lower().split() for product in self.products[:10_000])
        plain = [[w for w in words if w.isascii() and w.isalpha() and len(w) >= SHORTEST_WORD] for words in titles]
        common = Counter(word for words in plain for word in words).most_common(CHECKED_QUERIES // 2)
        others = [" ".join(words[: 1 + place % 2]) for place, words in enumerate(filter(None, plain))]
        return [word for word, _ in common] + others[: CHECKED_QUERIES // 2]

    def matches(self, request: Request, query: str, text: str) -> tuple[list[Product], list[Product]]:
        """Those that must be found, and those that may. `text` is as much of the query as was typed."""
        words = query.split()
        if text not in self._found:
            ids: Sequence[int] = range(len(self.products))
            for root in map(_root, text.split()):
                ids = [id for id in ids if root in self._letters[id]]
            self._found[text] = [self.products[id] for id in ids]
        may = [product for product in self._found[text] if product.active or not request.scoped]
        return [product for product in may if set(product.title.lower().split()) >= set(words)] if words else may, may

    def score(self, request: Request, product: Product) -> float:
        """BM25 with Lucene's constants, but for a factor, where each word is in the title once."""
        length = len(WORD.findall(product.title)) / self._mean_length
        return (boost_of(product.popularity) if request.boosted else 1) / (1 + 1.2 * (0.25 + 0.75 * length))


def _count(variants: Iterable[Product], by_product: bool) -> int:
    return len({variant.model if by_product else variant.id for variant in variants})


def _tally(variants: Iterable[Product], value_of: Callable[[Product], str | None], by_product: bool) -> Counter[str]:
    pairs = {(value_of(variant), variant.model if by_product else variant.id) for variant in variants}
    return Counter(value for value, _ in pairs if value)


def _hit_faults(request: Request, answer: Answer, must: Sequence[Product], may: Sequence[Product]) -> Iterator[str]:
    ids = {hit.id for hit in answer.hits}
    allowed = {product.id: product for product in may if product.id in ids}
    least = _count(must, request.grouped)
    if not min(request.limit, least) <= len(ids) == len(answer.hits) <= request.limit:
        yield f"{len(ids)} different hits, of at least {least} matches"
    if _count(allowed.values(), request.grouped) < len(allowed):
        yield "a product comes twice"
    for hit in answer.hits:
        product = allowed.get(hit.id)
        if product is None:
            yield f"{hit} is no match"
        elif (hit.title, hit.price) != (product.title, product.price):
            yield f"{hit} is stale: {product}"
        elif request.highlight and product in must and "<mark>" not in hit.highlight:
            yield f"{hit} is not highlighted"
    if not request.words:
        best = sorted((product.popularity for product in may), reverse=True)[: request.limit]
        if [allowed[hit.id].popularity for hit in answer.hits] != best:
            yield "the hits are not the most popular, in order"


def _count_faults(request: Request, answer: Answer, must: Sequence[Product], may: Sequence[Product]) -> Iterator[str]:
    by_product = answer.counts_products
    fewest, utmost = _count(must, by_product), _count(may, by_product)
    if request.total and not fewest <= (answer.total or 0) <= utmost:
        yield f"the total is {answer.total}, and not from {fewest} to {utmost}"
    if not request.facets:
        return
    if not by_product and sum(answer.facets["price"].values()) != answer.total:
        yield f"the price bands {answer.facets['price']} do not add up to {answer.total}"
    for name, value_of in FACETS.items():
        least = _tally(must, value_of, by_product)
        most = least if must is may else _tally(may, value_of, by_product)
        counts = answer.facets[name]
        unlisted = min(counts.values()) if len(counts) >= FACET_VALUES else 0
        for value in least.keys() | counts.keys():
            if not least[value] <= counts.get(value, unlisted) or counts.get(value, 0) > most[value]:
                yield f"{name} {value!r} has {counts.get(value)}, and not from {least[value]} to {most[value]}"


def check(search: Search, products: Sequence[Product], requests: Sequence[Request]) -> Verdict:
    scan = Scan(products)
    verdict = Verdict(0, [], None)
    gained = possible = 0.0
    for request in requests:
        for query in scan.queries() if request.words else [""]:
            text = query[: query.rfind(" ") + 1 + TYPED_LETTERS] if request.prefix else query
            must, may = scan.matches(request, query, text)
            answer = search(request, text)
            fault = next(chain(_hit_faults(request, answer, must, may), _count_faults(request, answer, must, may)), "")
            if request.words and not fault:
                deeper = search(replace(request, limit=DEPTH, total=True, facets=False, highlight=False), text)
                if [hit.id for hit in deeper.hits[: request.limit]] != [hit.id for hit in answer.hits]:
                    fault = f"the hits are not the first of its own top {DEPTH} with the total"
            verdict.asked += 1
            if fault:
                verdict.faults.append(f"{request.title} {text!r}: {fault}")
            elif request.words and not (request.prefix or request.grouped) and len(must) >= 3 * request.limit:
                scores = sorted((scan.score(request, product) for product in must), reverse=True)
                chance = statistics.fmean(scores)
                gained += statistics.fmean(scan.score(request, products[hit.id]) for hit in answer.hits) - chance
                possible += statistics.fmean(scores[: request.limit]) - chance
    verdict.ranking = gained / possible if possible else None
    return verdict
