"""Live searches under 2,000 price updates a second: the time from commit to push, and what they cost other searches."""

import argparse
import json
import resource
import statistics
import subprocess

from localcluster.cluster import PROGRAMS

from bench.compare_bench import UPDATES
from bench.report import percentiles
from bench.systems import Freshet


def with_subscribers(freshet: Freshet, subscribers: int, seconds: float) -> tuple[float, str]:
    """Gives the searches a second beside them, and a line about the pushes."""
    command = [str(PROGRAMS / "freshet-bench"), "subscribers", f"--subscribers={subscribers}", f"--seconds={seconds}"]
    command += [f"--address={freshet.address}", f"--database={freshet.database}", f"--listings={freshet.listings}"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as live:
        if not live.stdout or live.stdout.readline() != "ready\n":
            raise RuntimeError("the subscribers did not connect")
        rate = freshet.run("queries", seconds=seconds, **UPDATES)["per_second"]
        pushes = json.load(live.stdout)
    timed = pushes["from_commit"]
    return rate, f"p50 / p99 {percentiles(timed)} ms over {timed['count']}; {pushes['never_seen']} never seen"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--listings", type=int, default=1_000_000)
    parser.add_argument("--columns", type=int, default=1)
    parser.add_argument("--subscribers", type=int, default=1000)
    parser.add_argument("--seconds", type=float, default=10, help="of each measurement")
    options = parser.parse_args()
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)

    with Freshet(options.listings, options.columns) as freshet:
        freshet.load()
        freshet.run("queries", seconds=freshet.warm_up_seconds, **UPDATES)
        falls = []
        for _ in range(3):
            alone = freshet.run("queries", seconds=options.seconds, **UPDATES)["per_second"]
            beside, pushes = with_subscribers(freshet, options.subscribers, options.seconds)
            print(f"Commit to push: {pushes}. Searches/s: {alone:,} without subscribers, {beside:,} with")
            falls.append(1 - beside / alone)
        print(f"Search throughput falls by {statistics.median(falls):.0%} at the median")


if __name__ == "__main__":
    main()
