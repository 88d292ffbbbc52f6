"""A small shop for the tests of the feeder and freshetctl, and ways to compare search with the primary."""

import json
import re
import threading
import tomllib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from decimal import Decimal
from typing import Any

from localcluster import Cluster, wait_until

ITEMS_SCHEMA = """
create table items (id bigint primary key, title text not null, price integer);
insert into items select n, 'item ' || n, n from generate_series(1, 20) n;
"""
ITEMS_CONFIG = """
[collections.items]
table = "items"
fields = { title = "text", price = "integer" }
"""


def documents(cluster: Cluster, collection: str = "items", **params: object) -> dict[str, Any]:
    """The first 1,000 documents by their ids, once search shows all that is committed."""
    params = {"limit": 1000, "after_xid": cluster.primary.write(), "timeout_ms": 2000} | params

    def answer() -> Any:
        response = cluster.node.get(f"/v1/collections/{collection}/search", **params)
        if response.status not in (200, 503, 504):
            raise RuntimeError(response.text)
        assert response.status == 200, response.text
        return response.json(parse_float=Decimal)

    return {hit["id"]: hit["doc"] for hit in wait_until(answer, f"{collection} to catch up")["hits"]}


def values(cluster: Cluster, field: str, collection: str = "items", **params: object) -> dict[str, Any]:
    return {id: document.get(field) for id, document in documents(cluster, collection, **params).items()}


def assert_prices_match(cluster: Cluster, table: str = "items") -> None:
    """For a collection with the name of its table."""
    assert values(cluster, "price", table) == dict(cluster.primary.sql(f"select id::text, price from {table}"))


def status(cluster: Cluster) -> Any:
    return json.loads(cluster.ctl("status", "--json").stdout)


def watched_tables(cluster: Cluster) -> set[str]:
    return {
        row[0] for row in cluster.primary.sql("select tgrelid::regclass::text from pg_trigger where not tgisinternal")
    }


def watch_rules(cluster: Cluster) -> dict[str, list[dict[str, Any]]]:
    """Each collection's `watch`, as `init --dry-run` shows it."""
    comments = re.findall(r"(?ms)^/\*$(.*?)^\*/$", cluster.ctl("init", "--dry-run").stdout)
    return {name: shown["watch"] for name, shown in tomllib.loads("".join(comments))["collections"].items()}


def await_stall(cluster: Cluster, collection: str, words: str) -> None:
    """Waits until the feeder says why it cannot vouch for the collection, and checks that no node does."""

    def stalled() -> bool:
        feeds = [feed for feeder in status(cluster)["feeders"] for feed in feeder["status"]["collections"]]
        return any(feed["name"] == collection and words in (feed["stall"] or "") for feed in feeds)

    wait_until(stalled, f"{collection} to stall with {words!r}")
    late = cluster.node.get(f"/v1/collections/{collection}/search", after_xid=cluster.primary.write(), timeout_ms=200)
    assert late.status in (503, 504), late.text


@contextmanager
def repeating(action: Callable[[], object], pause: float = 0.005) -> Iterator[None]:
    """Calls `action` on a thread of its own for as long as the block lasts, and raises what it raised."""
    done = threading.Event()
    failures: list[Exception] = []

    def repeat() -> None:
        try:
            action()
            while not done.wait(pause):
                action()
        except Exception as error:
            failures.append(error)

    thread = threading.Thread(target=repeat)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
    if failures:
        raise failures[0]


@contextmanager
def bidding(cluster: Cluster) -> Iterator[None]:
    """Raises prices in `items` for as long as the block lasts."""
    bid = "update items set price = price + 1 where id = (select 1 + floor(random() * 20)::int)"
    with cluster.primary.connect() as connection, repeating(lambda: connection.execute(bid)):
        yield
