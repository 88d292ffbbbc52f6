"""Freshet alone, with each price update a transaction of its own: load, memory, freshness and throughput."""

import argparse

from bench.report import percentiles, query_line
from bench.systems import KINDS, Freshet


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--listings", type=int, default=1_000_000)
    parser.add_argument("--columns", type=int, default=1)
    parser.add_argument("--seconds", type=float, default=10, help="of each measurement")
    options = parser.parse_args()

    with Freshet(options.listings, options.columns) as freshet:
        seconds = freshet.load()
        print(f"First load: {seconds:.1f} s, {options.listings / seconds:,.0f} listings/s")
        freshet.run("queries", seconds=freshet.warm_up_seconds)
        fresh = freshet.run("freshness", seconds=options.seconds)
        print(f"At {fresh['updates_per_second']:,} updates/s, p50 / p99 ms:", end=" ")
        print(
            f"{percentiles(fresh['from_commit'])} from commit to searchable, {percentiles(fresh['from_write'])} from write"
        )
        for kind in KINDS:
            print(query_line(kind, freshet.run("queries", kind=kind, seconds=options.seconds)))
        print(f"Resident memory: nodes {freshet.memory() / 1e6:,.0f} MB,", end=" ")
        print(f"feeder {freshet.cluster.feeders[0].memory() / 1e6:,.0f} MB")
        updates = freshet.run("updates", seconds=options.seconds, batch=1000, connections=2)
        print(f"Sustained, 1,000 a transaction: {updates['per_second']:,} updates/s")


if __name__ == "__main__":
    main()
