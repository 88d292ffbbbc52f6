"""Meilisearch, where the program `meilisearch` is on the PATH."""

import json
import shutil
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager

from localcluster import Process, free_port, wait_until

from bench.shop.catalogue import Product
from bench.shop.requests import FACET_VALUES, Answer, Hit, Request, band_of

from .system import JsonClient, System, Write

INDEX = "/indexes/products"
FACETS = {"category": "category", "brand": "brand", "band": "price"}


def documents(products: Sequence[Product]) -> bytes:
    """It has no facets by range, so each has its price band."""
    return json.dumps([p._asdict() | {"band": str(band_of(p.price))} for p in products], ensure_ascii=False).encode()


class Meilisearch(System):
    title = "Meilisearch"

    @classmethod
    def installed(cls) -> bool:
        return shutil.which("meilisearch") is not None

    def load(self) -> float:
        self._address = f"127.0.0.1:{free_port()}"
        self._client = JsonClient(self._address)
        options = ["--no-analytics", "--log-level=WARN", "--http-payload-size-limit=16Gb", "--max-indexing-threads=2"]
        command = ["meilisearch", f"--http-addr={self._address}", *options]
        self._server = Process(command, self.directory / "meilisearch.log")
        self.resources.callback(self._server.kill)
        wait_until(lambda: bool(self._client.call("GET", "/health")), "Meilisearch to start")
        self._client.call("POST", "/indexes", {"uid": "products", "primaryKey": "id"})
        settings = {
            "searchableAttributes": self.text_fields,
            "filterableAttributes": ["id", "active", *FACETS],
            "sortableAttributes": ["popularity"],
            # It cannot multiply a score: popularity decides among the products whose words are equally close.
            "rankingRules": ["words", "proximity", "sort", "attribute", "exactness"],
            "typoTolerance": {"enabled": False},
            "faceting": {"maxValuesPerFacet": FACET_VALUES, "sortFacetValuesBy": {"*": "count"}},
            "pagination": {"maxTotalHits": len(self.products)},
        }
        self._client.call("PATCH", f"{INDEX}/settings", settings)
        body = documents(self.products)
        self.catch_up()
        start = time.monotonic()
        self._client.call("POST", f"{INDEX}/documents", body)
        self.catch_up()
        return time.monotonic() - start

    def encode(self, request: Request, text: str) -> str:
        # A last word counts as unfinished unless a space follows it.
        body: dict[str, object] = {"q": text if request.prefix or not text else text + " ", "matchingStrategy": "all"}
        if request.scoped:
            body["filter"] = "active = true"
        if request.boosted:
            body["sort"] = ["popularity:desc"]
        if request.facets:
            body["facets"] = list(FACETS)
        if request.highlight:
            body |= {"attributesToHighlight": ["title"], "highlightPreTag": "<mark>", "highlightPostTag": "</mark>"}
        return json.dumps(body | {"limit": request.limit}, ensure_ascii=False)

    def replay_options(self, request: Request) -> dict[str, str]:
        return {"address": self._address, "route": f"{INDEX}/search"}

    def search(self, request: Request, text: str) -> Answer:
        found = self._client.call("POST", f"{INDEX}/search", self.encode(request, text).encode())
        hits = [Hit(h["id"], h["title"], h["price"], h.get("_formatted", {}).get("title", "")) for h in found["hits"]]
        facets = {FACETS[name]: counts for name, counts in found.get("facetDistribution", {}).items()}
        return Answer(hits, found["estimatedTotalHits"], facets)

    @contextmanager
    def writer(self) -> Iterator[Write]:
        def write(products: Sequence[Product], _: bool) -> str:
            client.call("POST", f"{INDEX}/documents", documents(products))
            return ""

        with closing(JsonClient(self._address)) as client:
            yield write

    def prices(self, ids: Sequence[int], xid: str) -> dict[int, int]:
        body = {"filter": f"id IN {list(ids)}", "limit": len(ids), "attributesToRetrieve": ["id", "price"]}
        return {hit["id"]: hit["price"] for hit in self._client.call("POST", f"{INDEX}/search", body)["hits"]}

    def catch_up(self) -> None:
        def tasks(statuses: str) -> list[object]:
            return list(self._client.call("GET", f"/tasks?statuses={statuses}&limit=1")["results"])

        wait_until(lambda: not tasks("enqueued,processing"), "Meilisearch to index", 3600)
        if failed := tasks("failed"):
            raise RuntimeError(f"a task of Meilisearch failed: {failed}")

    def memory(self) -> dict[str, int]:
        return {"server": self._server.memory()}
