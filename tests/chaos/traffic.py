"""Constant bids and searches, and what went wrong with them."""

import random
import time
from collections import Counter

import psycopg

LISTINGS = 2000
SCHEMA = f"""
create table items (id bigint primary key, title text not null, price integer not null);
insert into items select n, 'listing ' || n, 0 from generate_series(1, {LISTINGS}) n;
create table handled (item bigint not null);
-- Search n matches from the price n on. The first matches from the start, and so must raise nothing.
create table wishes (id bigint primary key, q text, filter text);
insert into wishes select n, 'listing', 'price >= ' || n from generate_series(0, 3) n;
create table matched (wish bigint not null, item bigint not null);
"""
CONFIG = """
[collections.items]
table = "items"
fields = { title = "text", price = "integer" }

[consumers.bids]
events = ["BID"]
sql = "insert into handled values ($1::bigint)"
lease = "2s"
max_attempts = 1000

[alerts.wishes]
collection = "items"
source = "select id, q, filter from wishes"
event = "MATCHED"
max_per_hour = 100000

[consumers.matches]
events = ["MATCHED"]
sql = "insert into matched values (($1::jsonb ->> 0)::bigint, ($1::jsonb ->> 1)::bigint)"
lease = "2s"
max_attempts = 1000
"""
BID = """
update items set price = price + 1 where id = %s
returning price::bigint, pg_current_xact_id()::text, freshet.emit('BID', id::text)
"""
# Each bid raised a price by one, and its event is to be handled exactly once.
MISCOUNTED = """
select id from items left join (select item as id, count(*) from handled group by 1) counts using (id)
where price <> coalesce(count, 0)
"""
UNMATCHED = "select w.id, i.id from wishes w join items i on w.id between 1 and i.price except table matched"


class Traffic:
    """Each of the three methods is to be repeated on a thread of its own."""

    def __init__(self, cluster, seed):
        self.cluster = cluster
        self.chance = random.Random(seed)
        # A node's number is odd while a fault has it. Like a load balancer, we ask only the others.
        self.disturbances = Counter()
        # Odd while the primary goes back to a standby's past, which takes back what a bid was promised.
        self.losses = 0
        self.counts = Counter()
        self.failures = []
        self.bids_sent = Counter()  # by item, with those that a fail-over lost
        self._connections = {}

    def search(self):
        response = self._ask(q="listing", facets="price(1)", sort="price:desc")
        if response:
            self.counts["searches"] += 1
            answer = response.json()
            counted = response.status == 200 and sum(bucket["count"] for bucket in answer["facets"]["price"])
            if counted != LISTINGS or answer["total"] != LISTINGS:
                self._fail(f"a search failed or missed documents: {response.text[-400:]}")

    def bid(self):
        id = self.chance.randint(1, LISTINGS)
        losses = self.losses
        self.bids_sent[id] += 1
        for price, xid, _ in self._write("bids", BID, [id]):
            response = self._ask(filter=f"_id = {id}", after_xid=xid, timeout_ms=300)
            if self.losses != losses or losses % 2:
                self.counts["bids that a fail-over may have lost"] += 1
            elif response and response.status == 504:
                self.counts["after_xid answers that timed out"] += 1
            elif (
                response and response.status == 200 and [h["doc"]["price"] for h in response.json()["hits"]] == [price]
            ):
                self.counts["after_xid answers"] += 1
            elif response:
                self._fail(f"after the bid of {price} on {id} in {xid}: {response.text}")

    def churn(self):
        """Other documents come, change and go, but not much faster than nodes under a sanitizer index them."""
        first = LISTINGS + self.chance.randint(1, 500)
        written = self._write(
            "other writes",
            """with gone as (delete from items where id between %(first)s + 20 and %(first)s + 29)
               insert into items select n, repeat(md5(random()::text) || ' ', 1 + n %% 60), 0
               from generate_series(%(first)s::int, %(first)s::int + 19) n
               on conflict (id) do update set title = excluded.title returning pg_current_xact_id()::text""",
            {"first": first},
        )
        if written:
            self._ask(limit=0, after_xid=written[0][0], timeout_ms=1000)

    def close(self):
        for connection in self._connections.values():
            connection.close()

    def _fail(self, what):
        self.failures.append(f"{time.strftime('%T')} {what}")

    def _write(self, kind, statement, params):
        """Gives no rows while the primary is down, or a migration has renamed a column."""
        try:
            if kind not in self._connections or self._connections[kind].closed:
                self._connections[kind] = self.cluster.primary.connect()
            rows = self._connections[kind].execute(statement, params).fetchall()
        except (psycopg.OperationalError, psycopg.errors.UndefinedColumn):
            return []
        self.counts[kind] += 1
        return rows

    def _ask(self, **params):
        """Gives nothing if a fault struck the very node that was asked."""
        calm = [(node, count) for node in self.cluster.nodes if (count := self.disturbances[node]) % 2 == 0]
        node, before = self.chance.choice(calm)
        try:
            response = node.get("/v1/collections/items/search", **params)
        except OSError as error:
            response = None
            if self.disturbances[node] == before:
                self._fail(f"{node.address} did not answer: {error}")
        return response if self.disturbances[node] == before else None
