"""Live searches under 2,000 price updates a second: the time from commit to push, and what they cost other searches."""

import argparse
import json
import resource
import subprocess
from typing import Any

from localcluster import wait_until

from bench.listings import WARM_UP_SECONDS, Listings, serve_listings
from bench.pairs import added_time
from bench.tools import command_line, percentiles

UPDATES = {"update_rate": 2000, "batch": 20}
PROBE_RATE = 50


def with_subscribers(
    listings: Listings, options: argparse.Namespace, probe_rate: float, **load: float
) -> tuple[float, Any]:
    """Gives the searches a second beside them, and their pushes. Without a `query_rate`, searches fill the cores."""
    chosen = {"subscribers": options.subscribers, "page_order": options.page_order, "probe_rate": probe_rate}
    command = command_line("freshet-bench", "subscribers", seconds=load["seconds"], **chosen, **listings.options)
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as live:
        if not live.stdout or live.stdout.readline() != "ready\n":
            raise RuntimeError("the subscribers did not connect")
        rate = listings.run("queries", **UPDATES, **load)["per_second"]
        pushes = json.load(live.stdout)
    wait_until(lambda: listings.cluster.node.metric("freshet_live_searches") == 0, "the subscribers to be gone")
    return rate, pushes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--listings", type=int, default=1_000_000)
    parser.add_argument("--columns", type=int, default=1)
    parser.add_argument("--subscribers", type=int, default=4000)
    parser.add_argument("--page-order", choices=["ends_at", "price"], default="ends_at", help="of a category's page")
    parser.add_argument("--seconds", type=float, default=20, help="of timing pushes, at each load")
    parser.add_argument("--pairs", type=int, default=20, help="of runs of other searches, with and without subscribers")
    options = parser.parse_args()
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)

    with serve_listings(options.listings, options.columns) as listings:
        listings.run("queries", seconds=WARM_UP_SECONDS, **UPDATES)
        capacity = listings.run("queries", seconds=options.seconds, **UPDATES)["per_second"]
        loads: dict[str, dict[str, float]] = {"half": {"query_rate": capacity // 2}, "full": {}}
        for title, load in loads.items():
            _, pushes = with_subscribers(listings, options, PROBE_RATE, seconds=options.seconds, **load)
            timed = pushes["from_commit"]
            print(f"Commit to push at {title} load: p50 / p99 {percentiles(timed)} ms over {timed['count']}", end="")
            print(f"; {pushes['never_seen']} never seen")

        def rate(with_them: bool, _: int) -> float:
            if with_them:
                return with_subscribers(listings, options, probe_rate=1, seconds=1)[0]
            return float(listings.run("queries", seconds=1, **UPDATES)["per_second"])

        print(f"Time added to other searches: {added_time(rate, options.pairs)}")


if __name__ == "__main__":
    main()
