"""Live searches under 2,000 price updates a second: the time from commit to push, and what they cost other searches."""

import argparse
import json
import resource
import statistics
import subprocess

from bench.listings import WARM_UP_SECONDS, Listings, serve_listings
from bench.tools import command_line, percentiles

UPDATES = {"update_rate": 2000, "batch": 20}


def with_subscribers(listings: Listings, options: argparse.Namespace, **load: float) -> tuple[float, str]:
    """Gives the searches a second beside them, and a line about the pushes. Without `load`, searches fill the cores."""
    chosen = {name: vars(options)[name] for name in ("subscribers", "seconds", "page_order")}
    command = command_line("freshet-bench", "subscribers", **chosen, **listings.options)
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as live:
        if not live.stdout or live.stdout.readline() != "ready\n":
            raise RuntimeError("the subscribers did not connect")
        rate = listings.run("queries", seconds=options.seconds, **UPDATES, **load)["per_second"]
        pushes = json.load(live.stdout)
    timed = pushes["from_commit"]
    return rate, f"p50 / p99 {percentiles(timed)} ms over {timed['count']}; {pushes['never_seen']} never seen"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--listings", type=int, default=1_000_000)
    parser.add_argument("--columns", type=int, default=1)
    parser.add_argument("--subscribers", type=int, default=4000)
    parser.add_argument("--page-order", choices=["ends_at", "price"], default="ends_at", help="of a category's page")
    parser.add_argument("--seconds", type=float, default=10, help="of each measurement")
    options = parser.parse_args()
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)

    with serve_listings(options.listings, options.columns) as listings:
        listings.run("queries", seconds=WARM_UP_SECONDS, **UPDATES)
        falls = []
        for _ in range(3):
            alone = listings.run("queries", seconds=options.seconds, **UPDATES)["per_second"]
            beside, pushes = with_subscribers(listings, options)
            _, at_half = with_subscribers(listings, options, query_rate=alone // 2)
            print(f"Searches/s: {alone:,} without subscribers, {beside:,} with")
            print(f"  Commit to push at half load: {at_half}\n  Commit to push at full load: {pushes}")
            falls.append(1 - beside / alone)
        print(f"Search throughput falls by {statistics.median(falls):.0%} at the median")


if __name__ == "__main__":
    main()
