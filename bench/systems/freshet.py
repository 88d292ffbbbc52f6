"""The whole pipeline: PostgreSQL, which is also the search DB, a feeder, and a node for each column."""

import json
import time
import tomllib
from collections.abc import Sequence

from localcluster import Cluster

from bench.database import settle
from bench.shop.requests import PRICE_BANDS, Answer, Hit, Request

from .system import FILES, JsonClient
from .table import TableSystem

CONFIG = (FILES / "products.toml").read_text()
KEYS = {name: key["secret"] for name, key in tomllib.loads(CONFIG)["keys"].items()}
ROUTE = "/v1/collections/products/search"


def key_for(request: Request) -> str:
    return str(KEYS["shop" if request.scoped else "open"])


class Freshet(TableSystem):
    title = "Freshet"
    columns = 1
    can_group = True
    analytics = False

    def load(self) -> float:
        self.create_table()
        copying = self.fill_table()
        settle(self.database)
        self.cluster = cluster = self.resources.enter_context(Cluster(self.directory, self.database))
        config = CONFIG + "".join(f'{name} = "text"\n' for name in self.text_fields[1:])
        if self.products[0].model is not None:
            config = config.replace("\ntable = ", '\ndistinct = "model"\ntable = ') + 'model = "integer"\n'
        cluster.configure(config + ("[analytics]\n" if self.analytics else ""), columns=self.columns)
        cluster.key = KEYS["open"]
        start = time.monotonic()
        cluster.ctl("init")
        cluster.start_feeder()
        for column in range(self.columns):
            cluster.start_node(column, "--data-dir", self.directory / f"column{column}")
        self._client = JsonClient(cluster.node.address)
        self.catch_up()
        return copying + time.monotonic() - start

    def restart(self) -> None:
        """With the programs as they are built now."""
        self.cluster.stop()
        for service in self.cluster.services:
            service.start()
        self.catch_up()

    def encode(self, request: Request, text: str) -> str:
        body: dict[str, object] = {"q": text}
        if self.products[0].model is not None:
            body["distinct"] = request.grouped
        if request.prefix:
            body["prefix"] = True
        if request.boosted:
            body["boost"] = "1 + ln(1 + popularity) / 10"
        if not request.total:
            body["total"] = "none"
        if request.facets:
            body["facets"] = f"category,brand,price({','.join(map(str, PRICE_BANDS[1:]))})"
        if request.highlight:
            body["highlight"] = "title"
        return json.dumps(body | {"limit": request.limit}, ensure_ascii=False)

    def replay_options(self, request: Request) -> dict[str, str]:
        return {"address": self.cluster.node.address, "route": ROUTE, "key": key_for(request)}

    def search(self, request: Request, text: str) -> Answer:
        headers = {"Authorization": f"Bearer {key_for(request)}"}
        found = self._client.call("POST", ROUTE, self.encode(request, text).encode(), headers)
        hits = [
            Hit(int(hit["id"]), hit["doc"]["title"], hit["doc"]["price"], hit.get("highlight", {}).get("title", ""))
            for hit in found["hits"]
        ]
        facets = {
            name: {bucket.get("value") or str(bucket["from"] or 0): bucket["count"] for bucket in buckets}
            for name, buckets in found.get("facets", {}).items()
        }
        return Answer(hits, found["total"], facets, request.grouped)

    def prices(self, ids: Sequence[int], xid: str) -> dict[int, int]:
        body = {"filter": "_id IN $ids", "params": {"ids": ids}, "fields": "price", "limit": len(ids), "total": "none"}
        headers = {"Authorization": f"Bearer {KEYS['open']}"}
        found = self._client.call(
            "POST", ROUTE, body | {"distinct": False, "after_xid": xid, "timeout_ms": 60_000}, headers
        )
        return {int(hit["id"]): hit["doc"]["price"] for hit in found["hits"]}

    def catch_up(self) -> None:
        self.cluster.sync(3600)

    def memory(self) -> dict[str, int]:
        return {"nodes": sum(node.memory() for node in self.cluster.nodes), "feeder": self.cluster.feeders[0].memory()}
