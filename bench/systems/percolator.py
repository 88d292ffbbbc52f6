"""OpenSearch's percolator, which finds the stored queries that match a document."""

import json
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from bench.shop.catalogue import Product

from .opensearch import BULK, OpenSearch, send_bulk
from .system import JsonClient

# As close to Freshet's terms and stems as its analyzers come.
ANALYSIS = {
    "tokenizer": {"runs": {"type": "pattern", "pattern": r"\p{L}+|\p{N}+", "group": 0}},
    "filter": {"snowball": {"type": "stemmer", "language": "porter2"}},
    "analyzer": {"default": {"tokenizer": "runs", "filter": ["lowercase", "asciifolding", "snowball"]}},
}
MOST_MATCHES = 1_000_000
INDEX = {
    "settings": {
        "number_of_replicas": 0,
        "refresh_interval": -1,
        "max_result_window": MOST_MATCHES,
        "analysis": ANALYSIS,
    },
    "mappings": {
        "properties": {
            "query": {"type": "percolator"},
            "number": {"type": "integer"},
            "title": {"type": "text"},
            "price": {"type": "long"},
        }
    },
}


def stored_query(number: int, q: str, limit: int | None) -> str:
    conditions: list[object] = [{"match": {"title": {"query": q, "operator": "and"}}}]
    if limit is not None:
        conditions.append({"range": {"price": {"lte": limit}}})
    return '{"index":{}}\n' + json.dumps({"number": number, "query": {"bool": {"filter": conditions}}}) + "\n"


class Percolator(OpenSearch):
    def __init__(self) -> None:
        super().__init__([])

    def register(self, searches: Sequence[tuple[str, int | None]]) -> float:
        """Starts it, and gives the seconds until these words and price limits are in one segment."""
        self._start()
        self._client.call("PUT", "/products", INDEX)
        lines = [stored_query(number, *search) for number, search in enumerate(searches)]
        bodies = ["".join(lines[first : first + BULK]).encode() for first in range(0, len(lines), BULK)]
        start = time.monotonic()
        with ThreadPoolExecutor(2) as pool:
            list(pool.map(lambda body: send_bulk(JsonClient(self._address), body), bodies))
        self.rest()
        return time.monotonic() - start

    def percolate(self, documents: Sequence[Product]) -> list[list[int]]:
        """For each, the places of the searches that match it. It asks on two connections."""
        with ThreadPoolExecutor(2) as pool:
            halves = pool.map(self._percolate, (documents[: len(documents) // 2], documents[len(documents) // 2 :]))
            return [found for half in halves for found in half]

    def _percolate(self, documents: Sequence[Product]) -> list[list[int]]:
        with closing(JsonClient(self._address)) as client:
            return [self._matches(client, document) for document in documents]

    @staticmethod
    def _matches(client: JsonClient, document: Product, size: int = 1000) -> list[int]:
        # Without scores, it need not verify a query whose terms are all there.
        query = {"percolate": {"field": "query", "document": {"title": document.title, "price": document.price}}}
        body = {"query": {"constant_score": {"filter": query}}, "size": size, "stored_fields": "_none_"}
        body |= {"docvalue_fields": ["number"], "track_total_hits": False}
        answer = client.call("POST", "/products/_search?filter_path=hits.hits.fields.number", body)
        hits = answer.get("hits", {}).get("hits", [])
        if len(hits) == size < MOST_MATCHES:
            return Percolator._matches(client, document, 10 * size)
        return [hit["fields"]["number"][0] for hit in hits]
