"""Cheap searches and bids beside each heavy load in turn: their p99 against a quiet run, and each process's memory."""

import argparse
import json
import math
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

from localcluster import Cluster, Postgres, Service, wait_until

from bench import heavy
from bench.database import SETTINGS, settle
from bench.tools import command_line

# Searches a second, and as many bids: 12 s give the 2,000 samples of a p99.
RATE = 175
# A p99 may be this many times that of the quiet run, or else this many ms.
MOST_TIMES, HARMLESS_MS = 5, 50
# How far a process may grow, in MB, with the defaults of `http.max_memory_mb`; and of `--cache-mb` and `repair_mb`.
BUDGETS = {"node": 512, "feeder": 256 + 64, "worker": 64}


@dataclass
class Run:
    p99_ms: dict[str, float]  # infinite where a search or a bid failed, or they fell far behind their rate
    live: bool  # whether a new live search got its result
    growth_mb: dict[str, float]  # from before the load to the peak
    outcomes: str


@contextmanager
def serving(sizes: heavy.Sizes) -> Iterator[Cluster]:
    with Postgres(SETTINGS) as server, tempfile.TemporaryDirectory(prefix="freshet-bench-") as directory:
        database = server.create_database()
        heavy.create_tables(database, sizes)
        settle(database)
        with Cluster(Path(directory), database) as cluster:
            cluster.configure(heavy.CONFIG)
            cluster.start(timeout=600).start_worker()
            searches = (json.dumps({"q": f"brass{n}", "filter": "price > 0"}) for n in range(997))
            (cluster.directory / "searches").write_text("\n".join(searches))
            yield cluster


def start_neighbours(cluster: Cluster, listings: int, seconds: float) -> dict[str, tuple[subprocess.Popen[bytes], str]]:
    """Each with the member of its output that has its latency. A bid counts from when it was due until it is found."""
    common = {"address": cluster.node.address, "seconds": seconds}
    route = "/v1/collections/listings/search"
    searches = command_line("freshet-replay", cluster.directory / "searches", route=route, rate=RATE, **common)
    table = {"database": cluster.primary.url, "listings": listings}
    bids = command_line("freshet-bench", "freshness", probe_rate=RATE, update_rate=0, **table, **common)
    return {
        "search": (subprocess.Popen(searches, stdout=subprocess.PIPE), "latency"),
        "bid": (subprocess.Popen(bids, stdout=subprocess.PIPE), "from_write"),
    }


def p99_of(neighbour: subprocess.Popen[bytes], member: str, seconds: float) -> float:
    try:
        output, _ = neighbour.communicate(timeout=seconds + 5)
    except subprocess.TimeoutExpired:
        neighbour.kill()
        output, _ = neighbour.communicate()
    latency = json.loads(output)[member] if neighbour.returncode == 0 else None
    return float(latency["p99_ms"]) if latency and latency["count"] >= 0.9 * RATE * seconds else math.inf


def answers_live(node: Service) -> bool:
    try:
        with build_opener(ProxyHandler({})).open(
            f"{node.url}/v1/collections/listings/live?q=steel", timeout=2
        ) as stream:
            return b"event: result\n" in stream
    except OSError:
        return False


def measure(
    cluster: Cluster, sizes: heavy.Sizes, load: Callable[[heavy.Stage], AbstractContextManager[None]], seconds: float
) -> Run:
    services = {"node": cluster.node, "feeder": cluster.feeders[0], "worker": cluster.workers[0]}
    before = {name: service.reset_peak() for name, service in services.items()}
    stage = heavy.Stage(cluster, cluster.node, sizes)
    # They start with the load: part of the harm is done as it begins.
    neighbours = start_neighbours(cluster, sizes.listings, seconds)
    with load(stage):
        p99_ms = {name: p99_of(*neighbour, seconds) for name, neighbour in neighbours.items()}
        live = answers_live(cluster.node)
    cluster.sync(600)
    wait_until(lambda: not cluster.primary.sql("select from freshet.outbox limit 1"), "the outbox to empty", 600)
    growth = {name: max(0, service.memory("VmHWM") - before[name]) / 2**20 for name, service in services.items()}
    return Run(p99_ms, live, growth, ", ".join(f"{count:,} × {name}" for name, count in sorted(stage.outcomes.items())))


def print_row(name: str, run: Run, quiet: Run, stored_mb: float = 0) -> bool:
    """Gives whether all is within its bound. What is not stands in bold. A node also holds `stored_mb` of new text."""
    limits = {kind: max(HARMLESS_MS, MOST_TIMES * p99) for kind, p99 in quiet.p99_ms.items()}
    budgets = BUDGETS | {"node": BUDGETS["node"] + stored_mb}
    cells = [
        (f"{p99:,.1f}", p99 <= limits[kind]) if math.isfinite(p99) else ("stalled", False)
        for kind, p99 in run.p99_ms.items()
    ]
    cells += [("answered" if run.live else "stalled", run.live)]
    cells += [(f"{growth:,.0f}", growth <= budgets[process]) for process, growth in run.growth_mb.items()]
    print("|", " | ".join([name, *(text if within else f"**{text}**" for text, within in cells), run.outcomes]), "|")
    return all(within for _, within in cells)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--loads", nargs="+", choices=heavy.LOADS, default=list(heavy.LOADS))
    parser.add_argument("--seconds", type=float, default=12, help="of each load")
    parser.add_argument("--small", action="store_true", help="with loads that are too small to matter, for a trial")
    options = parser.parse_args()
    sizes = replace(heavy.SMALL, listings=heavy.FULL.listings) if options.small else heavy.FULL
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)

    with serving(sizes) as cluster:
        print("| Load | Search p99, ms | Bid p99, ms | Live | Node, +MB | Feeder, +MB | Worker, +MB | Its outcomes |")
        print("|---|--:|--:|---|--:|--:|--:|---|")
        quiet = measure(cluster, sizes, lambda _: nullcontext(), options.seconds)
        within = [print_row("none", quiet, quiet)]
        for name in options.loads:
            stored_mb = sizes.uploads * sizes.long_bytes / 2**20 if name == "growing-rows" else 0
            within.append(
                print_row(name, measure(cluster, sizes, heavy.LOADS[name], options.seconds), quiet, stored_mb)
            )
    return 0 if all(within) else 1


if __name__ == "__main__":
    sys.exit(main())
