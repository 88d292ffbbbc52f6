"""Generated listings: first load, memory, and the speed of searches and updates, for each size of transaction."""

import argparse

from bench.listings import WARM_UP_SECONDS, Listings, serve_listings
from bench.tools import percentiles

KINDS = {
    "words": "Words, by relevance",
    "filtered": "Words, category and price, by price",
    "facets": "Words, 3 facets and the total",
    "browse": "A category, ending soonest",
    "prefix": "Any ten with a prefix",
}


def measure_queries(listings: Listings, **options: object) -> None:
    for kind, title in KINDS.items():
        run = listings.run("queries", kind=kind, **options)
        speed = f"{run['per_second']:,} queries/s, p50 / p99 {percentiles(run['latency'])} ms"
        print(f"  {title}: {speed}, under {run['updates_per_second']:,} updates/s")


def measure_under_bids(listings: Listings, batch: int, seconds: float) -> None:
    print(f"Price updates, {batch} a transaction:")
    fresh = listings.run("freshness", seconds=seconds, batch=batch, probe_rate=200)
    print(f"  At {fresh['updates_per_second']:,} a second, p50 / p99 ms until searchable:", end=" ")
    print(f"{percentiles(fresh['from_commit'])} from the commit, {percentiles(fresh['from_write'])} from the write")
    measure_queries(listings, seconds=seconds, batch=batch)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--listings", type=int, default=1_000_000)
    parser.add_argument("--columns", type=int, default=1)
    parser.add_argument("--batches", type=int, nargs="+", default=[1, 20], help="price updates in a transaction")
    parser.add_argument("--seconds", type=float, default=10, help="of each measurement")
    options = parser.parse_args()

    with serve_listings(options.listings, options.columns) as listings:
        print(f"First load: {listings.load_seconds:.1f} s, {options.listings / listings.load_seconds:,.0f} listings/s")
        listings.run("queries", seconds=WARM_UP_SECONDS)
        print("No updates:")
        measure_queries(listings, seconds=options.seconds, update_rate=0)
        for batch in options.batches:
            measure_under_bids(listings, batch, options.seconds)
        nodes, feeder = sum(node.memory() for node in listings.cluster.nodes), listings.cluster.feeders[0].memory()
        print(f"Resident memory: nodes {nodes / 1e6:,.0f} MB, feeder {feeder / 1e6:,.0f} MB")
        updates = listings.run("updates", seconds=options.seconds, batch=1000, connections=2)
        print(f"Sustained, 1,000 a transaction: {updates['per_second']:,} updates/s")


if __name__ == "__main__":
    main()
