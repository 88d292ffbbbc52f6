"""OpenSearch, from the folder that OPENSEARCH_HOME names."""

import itertools
import json
import os
import shutil
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from localcluster import Process, free_port, wait_until

from bench.shop.catalogue import Product
from bench.shop.requests import FACET_VALUES, PRICE_BANDS, Answer, Hit, Request, boost_of

from .system import FILES, JsonClient, System, Write

ROUTE = "/products/_search?request_cache=false"
BULK = 5000


def bulk_body(products: Sequence[Product]) -> bytes:
    """Whole documents, which spare it the read that an update needs, with their boost worked out."""
    documents = (json.dumps(p._asdict() | {"boost": round(boost_of(p.popularity), 4)}) for p in products)
    return "".join(f'{{"index":{{"_id":"{p.id}"}}}}\n{text}\n' for p, text in zip(products, documents)).encode()


def send_bulk(client: JsonClient, body: bytes) -> str:
    if client.call("POST", "/products/_bulk?filter_path=errors", body)["errors"]:
        raise RuntimeError("OpenSearch refused part of a bulk request")
    return ""


class OpenSearch(System):
    title = "OpenSearch"
    # The JVM compiles what it has seen, and a segment with deletions takes other paths.
    warm_up = 4.0
    warms_up_under_writes = True
    can_group = True

    @classmethod
    def installed(cls) -> bool:
        return "OPENSEARCH_HOME" in os.environ

    def load(self) -> float:
        self._start()
        self._client.call("PUT", "/products", (FILES / "opensearch.json").read_bytes())
        bodies = [bulk_body(self.products[first : first + BULK]) for first in range(0, len(self.products), BULK)]
        start = time.monotonic()
        with ThreadPoolExecutor(2) as pool:
            list(pool.map(lambda body: send_bulk(JsonClient(self._address), body), bodies))
        self.rest()
        self._client.call("PUT", "/products/_settings", {"refresh_interval": "1s"})
        return time.monotonic() - start

    def encode(self, request: Request, text: str) -> str:
        query: dict[str, Any] = {"match_all": {}}
        if request.words and len(self.text_fields) == 1:
            query = {"match_bool_prefix" if request.prefix else "match": {"title": {"query": text, "operator": "and"}}}
        elif request.words:
            kind = "bool_prefix" if request.prefix else "cross_fields"
            query = {"multi_match": {"query": text, "type": kind, "fields": ["title^3", "description"]}}
            query["multi_match"]["operator"] = "and"
        if request.scoped:
            query = {"bool": {"must": query, "filter": {"term": {"active": True}}}}
        if request.boosted and request.words:
            query = {"function_score": {"query": query, "field_value_factor": {"field": "boost"}}}
        body: dict[str, Any] = {"query": query, "size": request.limit, "track_total_hits": request.total}
        if not request.words:
            body["sort"] = [{"popularity": "desc"}]
        if request.grouped:
            # Its total and facets still count variants; to count products would cost it more, and only estimate.
            body["collapse"] = {"field": "model"}
        if request.facets:
            # A map suits the few matches of most words, and ordinals suit all products.
            terms = {"size": FACET_VALUES, "execution_hint": "map" if request.words else "global_ordinals"}
            bands = itertools.zip_longest(PRICE_BANDS, PRICE_BANDS[1:])
            ranges = [{"key": str(start), "from": start, "to": end} for start, end in bands]
            body["aggs"] = {name: {"terms": {"field": name} | terms} for name in ("category", "brand")}
            body["aggs"]["price"] = {"range": {"field": "price", "ranges": ranges}}
        if request.highlight:
            tags = {"pre_tags": ["<mark>"], "post_tags": ["</mark>"]}
            body["highlight"] = {"fields": {"title": {"number_of_fragments": 0}}} | tags
        if request.highlight and request.prefix:
            # The highlighter does not see a match in the indexed prefixes.
            head, _, last = text.lower().rpartition(" ")
            marked = [{"match": {"title": head}}, {"wildcard": {"title": last + "*"}}]
            body["highlight"]["highlight_query"] = {"bool": {"should": marked}}
        return json.dumps(body, ensure_ascii=False)

    def replay_options(self, request: Request) -> dict[str, str]:
        return {"address": self._address, "route": ROUTE}

    def search(self, request: Request, text: str) -> Answer:
        found = self._client.call("POST", ROUTE, self.encode(request, text).encode())
        hits = [
            Hit(int(h["_id"]), h["_source"]["title"], h["_source"]["price"], str(h.get("highlight", "")))
            for h in found["hits"]["hits"]
        ]
        facets = {
            name: {bucket["key"]: bucket["doc_count"] for bucket in counts["buckets"]}
            for name, counts in found.get("aggregations", {}).items()
        }
        return Answer(hits, found["hits"].get("total", {}).get("value"), facets)

    @contextmanager
    def writer(self) -> Iterator[Write]:
        with closing(JsonClient(self._address)) as client:
            yield lambda products, _: send_bulk(client, bulk_body(products))

    def prices(self, ids: Sequence[int], xid: str) -> dict[int, int]:
        body = {"query": {"ids": {"values": ids}}, "size": len(ids), "_source": ["price"]}
        return {int(h["_id"]): h["_source"]["price"] for h in self._client.call("POST", ROUTE, body)["hits"]["hits"]}

    def catch_up(self) -> None:
        self._client.call("POST", "/products/_refresh")

    def rest(self) -> None:
        self.catch_up()
        self._client.call("POST", "/products/_forcemerge?max_num_segments=1")
        self.catch_up()

    def memory(self) -> dict[str, int]:
        return {"server": self._server.memory()}

    def _start(self) -> None:
        # It writes into its own folder, and refuses to run as root.
        home = shutil.copytree(Path(os.environ["OPENSEARCH_HOME"]), self.directory / "home")
        for folder in ("plugins", "logs"):
            (home / folder).mkdir(exist_ok=True)
        user = "postgres" if os.geteuid() == 0 else None
        if user:
            for path in (self.directory, *self.directory.rglob("*")):
                shutil.chown(path, user)
        port = free_port()
        self._address = f"127.0.0.1:{port}"
        self._client = JsonClient(self._address)
        settings = {"discovery.type": "single-node", "network.host": "127.0.0.1", "http.port": port}
        settings |= {"node.name": "bench", "cluster.routing.allocation.disk.threshold_enabled": "false"}
        command = [home / "bin" / "opensearch", *(f"-E{name}={value}" for name, value in settings.items())]
        env = {"OPENSEARCH_HOME": str(home), "OPENSEARCH_JAVA_OPTS": "-Xms4g -Xmx4g"}
        self._server = Process(command, self.directory / "opensearch.log", env, user)
        self.resources.callback(self._server.kill)

        def ready() -> object:
            if self._server.exit_code is not None:
                raise RuntimeError(f"OpenSearch did not start: {self._server.log()[-2000:]}")
            return self._client.call("GET", "/_cluster/health?wait_for_status=green")

        wait_until(ready, "OpenSearch to start", 600)
