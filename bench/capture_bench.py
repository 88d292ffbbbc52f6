"""Capture alone, with no node: what the triggers cost a writer, and how fast the feeder scans and follows."""

import argparse
import os
import tempfile
import time
from pathlib import Path

from localcluster import Cluster, Postgres, wait_until

from bench.database import SETTINGS, pgbench, settle
from bench.listings import CONFIG, SCHEMA

FILL = """
insert into listings
select n, md5(n::text) || ' ' || md5(n || 'b'), 'category ' || n %% 300, 'used', 'seller ' || n %% 50000, 10, now(),
       'active'
from generate_series(1, %s) n
"""
BID = "\\set id random(1, {listings})\nupdate listings set price = price + 1 where id = :id"
STEADY_RATE = 2000


def cpu_seconds(pids: list[int]) -> float:
    fields = [Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split() for pid in pids]
    return sum(int(times[11]) + int(times[12]) for times in fields) / os.sysconf("SC_CLK_TCK")


def capture_cpu(cluster: Cluster) -> tuple[float, float]:
    """What the feeder has used, and its sessions in PostgreSQL."""
    sessions = cluster.primary.sql("select pid from pg_stat_activity where application_name like 'freshet%'")
    return cpu_seconds([cluster.feeders[0].pid]), cpu_seconds([row[0] for row in sessions])


def cpu_since(cluster: Cluster, before: tuple[float, float], scale: float, unit: str) -> str:
    feeder, sessions = (scale * (now - then) for now, then in zip(capture_cpu(cluster), before))
    return f"CPU {feeder:.1f}{unit} in the feeder and {sessions:.1f}{unit} in its sessions"


def seconds_until(cluster: Cluster, condition: str) -> float:
    start = time.monotonic()
    while not cluster.primary.value(f"select {condition}"):
        if cluster.feeders[0].exit_code is not None or time.monotonic() - start > 3600:
            raise RuntimeError(cluster.feeders[0].log())
        time.sleep(0.02)
    return time.monotonic() - start


def measure(cluster: Cluster, listings: int, seconds: int) -> None:
    bid = BID.format(listings=listings)
    _, plain = pgbench(cluster.primary, bid, seconds)
    cluster.ctl("init")
    count, triggered = pgbench(cluster.primary, bid, seconds)
    size = cluster.primary.value("select pg_total_relation_size('freshet.outbox')")
    print(f"Bids: {plain:,.0f}/s without triggers, {triggered:,.0f}/s with; {size / count:.0f} outbox bytes each")
    cluster.primary.sql("truncate freshet.outbox")

    feeder = cluster.start_feeder()
    took = seconds_until(cluster, "bool_and(scanned) from freshet_search.generation")
    print(f"First scan: {listings / took:,.0f} listings/s; {cpu_since(cluster, (0, 0), 1e6 / listings, ' µs')}")
    wait_until(lambda: not cluster.primary.sql("select 1 from freshet.outbox limit 1"))

    before = capture_cpu(cluster)
    pgbench(cluster.primary, bid, seconds, STEADY_RATE)
    print(f"At {STEADY_RATE:,} bids/s: {cpu_since(cluster, before, 100 / seconds, '%')}")

    feeder.freeze()
    cluster.primary.sql("update listings set price = price + 1")
    before = capture_cpu(cluster)
    feeder.thaw()
    took = seconds_until(cluster, "not exists (select from freshet.outbox)")
    print(f"A backlog: {listings / took:,.0f} updates/s; {cpu_since(cluster, before, 1e6 / listings, ' µs')}")

    before = capture_cpu(cluster)
    time.sleep(seconds)
    print(f"Just after: {cpu_since(cluster, before, 100 / seconds, '%')}")
    print(f"The feeder's peak memory: {feeder.memory('VmHWM') / 1e6:,.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--listings", type=int, default=1_000_000)
    parser.add_argument("--seconds", type=int, default=10, help="of each timed measurement")
    options = parser.parse_args()

    with Postgres(SETTINGS) as server, tempfile.TemporaryDirectory(prefix="freshet-bench-") as directory:
        database = server.create_database()
        database.sql(SCHEMA)
        database.sql(FILL, [options.listings])
        settle(database)
        with Cluster(Path(directory), database) as cluster:
            cluster.configure(CONFIG)
            measure(cluster, options.listings, options.seconds)


if __name__ == "__main__":
    main()
