"""How quickly a standby feeder and a killed node are back, and whether rewriting every title makes anything grow."""

import argparse
import shutil
import time
from collections.abc import Callable

from localcluster import Cluster, wait_until

from bench.listings import Listings, rewrite_titles, serve_listings

SEARCH_DB_BYTES = """
select sum(pg_total_relation_size(oid)) from pg_class
where relkind = 'r' and relnamespace = 'freshet_search'::regnamespace
"""


def seconds_of(work: Callable[[], object]) -> float:
    start = time.monotonic()
    work()
    return time.monotonic() - start


def show_a_bid(cluster: Cluster) -> None:
    xid = cluster.primary.write("update listings set price = price + 1 where id = 1")
    wait_until(lambda: bool(cluster.node.search("listings", limit=1, after_xid=xid)), "the bid", 600)


def measure_takeover(cluster: Cluster) -> None:
    standby = cluster.start_feeder()
    wait_until(lambda: standby.metric("freshet_feeder_active") == 0)
    cluster.feeders[0].kill()
    seconds = seconds_of(lambda: show_a_bid(cluster))
    print(f"From a feeder's death until a standby's first bid is searchable: {seconds:.2f} s")


def measure_restarts(cluster: Cluster) -> None:
    def restart() -> None:
        cluster.node.start()
        show_a_bid(cluster)
        cluster.node.wait_ready()

    cluster.node.kill()
    shutil.rmtree(cluster.directory / "column0")
    print(f"A killed node is ready and current, from the search DB: {seconds_of(restart):.2f} s")
    checkpoint = wait_until(lambda: next((cluster.directory / "column0").glob("*.checkpoint"), None))
    cluster.node.kill()
    cluster.primary.sql("update listings set price = price + 1 where id <= 60000")
    print(
        f"From a checkpoint of {checkpoint.stat().st_size / 1e6:.0f} MB, 60,000 bids old: {seconds_of(restart):.2f} s"
    )


def measure_growth(listings: Listings, rounds: int, rest: float) -> None:
    cluster = listings.cluster
    sizes = {}
    for number in range(1, rounds + 1):
        rewrite_titles(listings, number)
        cluster.primary.sql("vacuum listings")
        if number in (2, rounds):
            time.sleep(rest)
        sizes[number] = cluster.node.memory(), int(cluster.searchdb.value(SEARCH_DB_BYTES))
        print(f"Round {number}: node {sizes[number][0] / 1e6:,.0f} MB, search DB {sizes[number][1] / 1e6:,.0f} MB")
    node, search_db = (last / second for last, second in zip(sizes[rounds], sizes[2]))
    print(f"Round {rounds} against round 2: node {node:.2f}×, search DB {search_db:.2f}×")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--listings", type=int, default=1_000_000)
    parser.add_argument("--rounds", type=int, default=20, help="of rewriting every title; 0 for none")
    parser.add_argument("--rest", type=float, default=15, help="seconds before the two rounds that are compared")
    options = parser.parse_args()

    with serve_listings(options.listings) as listings:
        measure_takeover(listings.cluster)
        measure_restarts(listings.cluster)
        if options.rounds >= 2:
            measure_growth(listings, options.rounds, options.rest)


if __name__ == "__main__":
    main()
