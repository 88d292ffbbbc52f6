"""A shop with saved searches, and ways to see what they raise."""

import json
from collections import Counter

from localcluster import Cluster, wait_until

SCHEMA = """
create table items (id bigint primary key, title text, price numeric, brand text, ends_at timestamptz);
create table saved_searches (id bigint primary key, q text, filter text, params jsonb, match text,
                             enabled boolean not null default true, seen_at timestamptz);
"""
CONFIG = """
[consumers.all]
events = ["*"]
roles = []

[collections.items]
table = "items"
expires = "ends_at"
synonyms = [["tv", "television"], ["nyc", "new york"]]
fields = { title = "text", price = "decimal", brand = "keyword", ends_at = "timestamp" }

[alerts.wishes]
collection = "items"
source = "select * from saved_searches where enabled"
event = "SEARCH.MATCHED"
"""


def await_alerts(cluster: Cluster, timeout: float = 90) -> None:
    """Waits until all that is committed has raised its events."""
    now = cluster.primary.value("select clock_timestamp()")
    caught_up = "select bool_and(coalesce(as_of > %s, false)) from freshet.alerts"
    wait_until(lambda: cluster.primary.value(caught_up, [now]), "the alerts to catch up", timeout)


def take_matches(cluster: Cluster) -> Counter[tuple[int, int]]:
    """The pairs of search and document that were raised since the last call, each with how often."""
    await_alerts(cluster)
    keys = cluster.primary.sql("delete from freshet.queue where name = 'SEARCH.MATCHED' returning key")
    return Counter((int(search), int(document)) for search, document in (json.loads(key) for (key,) in keys))
