"""Freshet alone: first load, memory, and the speed of searches and updates, for each size of transaction."""

import argparse

from bench.report import percentiles, query_line
from bench.systems import KINDS, Freshet


def measure_under_bids(freshet: Freshet, batch: int, seconds: float) -> None:
    print(f"Price updates, {batch} a transaction:")
    fresh = freshet.run("freshness", seconds=seconds, batch=batch)
    print(f"  At {fresh['updates_per_second']:,} a second, p50 / p99 ms until searchable:", end=" ")
    print(f"{percentiles(fresh['from_commit'])} from the commit, {percentiles(fresh['from_write'])} from the write")
    for kind in KINDS:
        print(" ", query_line(kind, freshet.run("queries", kind=kind, seconds=seconds, batch=batch)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--listings", type=int, default=1_000_000)
    parser.add_argument("--columns", type=int, default=1)
    parser.add_argument("--batches", type=int, nargs="+", default=[1, 20], help="price updates in a transaction")
    parser.add_argument("--seconds", type=float, default=10, help="of each measurement")
    options = parser.parse_args()

    with Freshet(options.listings, options.columns) as freshet:
        seconds = freshet.load()
        print(f"First load: {seconds:.1f} s, {options.listings / seconds:,.0f} listings/s")
        freshet.run("queries", seconds=freshet.warm_up_seconds)
        print("No updates:")
        for kind in KINDS:
            print(" ", query_line(kind, freshet.run("queries", kind=kind, seconds=options.seconds, update_rate=0)))
        for batch in options.batches:
            measure_under_bids(freshet, batch, options.seconds)
        print(f"Resident memory: nodes {freshet.memory() / 1e6:,.0f} MB,", end=" ")
        print(f"feeder {freshet.cluster.feeders[0].memory() / 1e6:,.0f} MB")
        updates = freshet.run("updates", seconds=options.seconds, batch=1000, connections=2)
        print(f"Sustained, 1,000 a transaction: {updates['per_second']:,} updates/s")


if __name__ == "__main__":
    main()
