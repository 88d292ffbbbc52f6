"""Event streams: the cost to a writer, the delay to a handler, and how fast a queue drains."""

import argparse
import tempfile
import time
from pathlib import Path

from localcluster import Cluster, Database, Postgres, wait_until

from bench.database import SETTINGS, pgbench, settle

SCHEMA = """
create table bids (id bigint generated always as identity primary key, at timestamptz default clock_timestamp());
create table seen (key bigint, at timestamptz default clock_timestamp());
"""
CONFIG = """
[[events]]
name = "BID.NEW"
table = "bids"
on = "insert"

[consumers.sql]
events = ["BID.NEW"]
sql = "insert into seen values ($1::bigint)"

[consumers.pulled]
events = ["PULL"]
"""
BID = "insert into bids default values"
# From the insert, which is a little before the commit.
DELAYS = """
select percentile_cont(array[0.5, 0.99]) within group (order by 1000 * extract(epoch from seen.at - bids.at))
from seen join bids on bids.id = seen.key
"""


def await_drained(database: Database) -> None:
    # Unlike a count, this reads the queue from its live end.
    last = "select due_at from freshet.queue order by consumer_id desc, due_at desc limit 1"
    wait_until(lambda: not database.sql(last), "the queue to drain", 1800)


def pull(database: Database) -> None:
    """Takes whole events as JSON, since Debian's driver for Python reads rows more slowly than the queue gives them."""
    while events := database.value("select json_agg(e) from freshet.receive('pulled', 1000, '1 min') e"):
        database.sql("select freshet.ack_all(%s::uuid[])", ["{" + ",".join(event["receipt"] for event in events) + "}"])


def drain_rate(cluster: Cluster, name: str, count: int) -> float:
    database = cluster.primary
    database.sql("select count(freshet.emit(%s, n::text)) from generate_series(1, %s) n", [name, count])
    start = time.monotonic()
    if name == "PULL":
        pull(database)
    else:
        cluster.start_worker()
    await_drained(database)
    seconds = time.monotonic() - start
    cluster.stop()
    settle(database)
    return count / seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--backlog", type=int, default=1_000_000)
    parser.add_argument("--seconds", type=int, default=10, help="of each timed measurement")
    options = parser.parse_args()

    with Postgres(SETTINGS) as server, tempfile.TemporaryDirectory(prefix="freshet-bench-") as directory:
        database = server.create_database()
        database.sql(SCHEMA)
        with Cluster(Path(directory), database) as cluster:
            cluster.configure(CONFIG)
            _, plain = pgbench(database, BID, options.seconds)
            cluster.ctl("init")
            _, raising = pgbench(database, BID, options.seconds)
            print(f"One-row transactions: {plain:,.0f}/s without an event, {raising:,.0f}/s with one")

            cluster.start_worker()
            await_drained(database)
            database.sql("truncate seen")
            pgbench(database, BID, options.seconds, rate=1000)
            await_drained(database)
            print(
                "At 1,000/s, from the insert to the handler, p50 / p99: {:.1f} / {:.1f} ms".format(
                    *database.value(DELAYS)
                )
            )
            cluster.stop()

            for consumer, name in (("A pulling consumer", "PULL"), ("A SQL consumer", "BID.NEW")):
                for count in (options.backlog // 10, options.backlog):
                    print(f"{consumer} drains {count:,} at {drain_rate(cluster, name, count):,.0f}/s")


if __name__ == "__main__":
    main()
