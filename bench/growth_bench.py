"""What grows with more columns, more listings and more writes: the time of a search, memory, and checkpoints."""

import argparse
import gc
import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

from localcluster import wait_until

from bench.listings import WARM_UP_SECONDS, Listings, rewrite_titles, serve_listings
from bench.shop.catalogue import add_catalogue_options, catalogue_of
from bench.shop.measure import Plan, measure
from bench.systems import Freshet

PARTS = ("memory", "listings", "columns")
BIDS = 60_000
CHECKPOINT_SECONDS = 3
KINDS = {"words": "A word query", "browse": "Browsing"}
TURNS = 6

Rates = dict[str, float]


@dataclass
class Row:
    title: str
    figure: str


def megabytes(size: float) -> str:
    return f"{size / 1e6:,.{0 if size > 1e7 else 2}f} MB"


def checkpoint_bytes_at_rest(listings: Listings) -> float:
    """Once merges are over, and a checkpoint has their result."""
    node = listings.cluster.node

    def is_idle() -> bool:
        before = node.cpu_seconds()
        time.sleep(1.5)
        return node.cpu_seconds() - before < 0.1

    wait_until(is_idle, "merges to end", 600)
    before = wait_until(lambda: node.metric("freshet_checkpoint_bytes_total"), "a checkpoint", 600)
    listings.cluster.primary.sql("update listings set price = price + 1 where id = 1")
    wait_until(lambda: node.metric("freshet_checkpoint_bytes_total") > before, "another checkpoint", 600)
    return node.metric("freshet_checkpoint_bytes_total")


def memory_rows(listings: Listings) -> Iterator[Row]:
    cluster = listings.cluster
    written = checkpoint_bytes_at_rest(listings)
    bids = min(BIDS, listings.count)
    step = listings.count // bids
    cluster.primary.sql("update listings set price = price + 1 where id %% %s = 0 and id <= %s", [step, step * bids])
    cluster.sync()
    written = checkpoint_bytes_at_rest(listings) - written
    whole = next(cluster.directory.glob("column0/*.checkpoint")).stat().st_size
    yield Row(f"Written for a checkpoint after {bids:,} bids", f"{megabytes(written)}, of {megabytes(whole)}")

    rest, feeder = cluster.node.memory(), cluster.feeders[0].memory()
    yield Row("Node and feeder together", f"{megabytes(rest)} + {megabytes(feeder)} = {megabytes(rest + feeder)}")
    cluster.node.reset_peak()
    start = time.monotonic()
    rewrite_titles(listings, 1)
    rate = listings.count / (time.monotonic() - start)
    checkpoint_bytes_at_rest(listings)
    peak = cluster.node.memory("VmHWM")
    after = f"{megabytes(cluster.node.memory())} afterwards"
    yield Row(f"The node's peak while all text is rewritten, at {rate:,.0f}/s", f"{peak / rest:.2f}× its rest; {after}")


def by_turns(*sides: Callable[[], Rates]) -> list[Rates]:
    """The mean rates of each side. The machine's speed changes too much for one to be measured after the other."""
    turns = [[side() for side in sides] for _ in range(TURNS)]
    return [{name: statistics.fmean(run[name] for run in runs) for name in runs[0]} for runs in zip(*turns)]


def rates(listings: Listings, seconds: float) -> Rates:
    return {kind: listings.run("queries", kind=kind, seconds=seconds, batch=20)["per_second"] for kind in KINDS}


@contextmanager
def warm_listings(count: int, options: argparse.Namespace) -> Iterator[Listings]:
    node = ["--checkpoint-seconds", CHECKPOINT_SECONDS, *(["--merge-mb", options.merge_mb] if options.merge_mb else [])]
    with serve_listings(count, node_options=node) as listings:
        checkpoint_bytes_at_rest(listings)
        rates(listings, WARM_UP_SECONDS)
        yield listings


def listings_rows(options: argparse.Namespace) -> Iterator[Row]:
    with warm_listings(options.size, options) as smaller:
        if "listings" in options.parts:
            with warm_listings(options.times * options.size, options) as larger:
                few, many = by_turns(partial(rates, smaller, options.seconds), partial(rates, larger, options.seconds))
            for kind, title in KINDS.items():
                figure = f"{few[kind] / many[kind]:.1f}× slower, or {many[kind]:,.0f} against {few[kind]:,.0f} a second"
                yield Row(f"{title} at {options.times} times the listings", figure)
        if "memory" in options.parts:
            yield from memory_rows(smaller)


def columns_rows(options: argparse.Namespace) -> Iterator[Row]:
    products, queries = catalogue_of(options)
    gc.freeze()  # or a collection of these would hold up the writes

    def shop_rates(freshet: Freshet, seconds: float = options.seconds) -> Rates:
        plan = Plan(["plain", "page"], ["bids"], seconds, seconds, searches_only=True)
        return {row: run["per_second"] for row, run in measure(freshet, queries, plan)["searches"]["bids"].items()}

    with Freshet(products) as single, Freshet(products.copy()) as double:
        double.columns = 2
        for freshet in (single, double):
            freshet.load()
            shop_rates(freshet, WARM_UP_SECONDS)  # while the merges and the compaction that follow a load end
        one, two = by_turns(partial(shop_rates, single), partial(shop_rates, double))
    for row, rate in one.items():
        figure = f"{two[row] / rate:.2f}, or {two[row]:,.0f} against {rate:,.0f} a second"
        yield Row(f"Two columns against one: {row}", figure)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_catalogue_options(parser)
    add = parser.add_argument
    add("--parts", nargs="+", choices=PARTS, default=PARTS, help="columns uses the catalogue; the others, listings")
    add("--times", type=int, default=10, help="as many listings in the larger index")
    add("--seconds", type=float, default=1, help="of each rate in each turn")
    add("--merge-mb", type=int, help="for the node with the listings")
    options = parser.parse_args()

    print("| Growth | |\n|---|--:|")
    for wanted, rows in (({"memory", "listings"}, listings_rows), ({"columns"}, columns_rows)):
        for row in rows(options) if wanted & set(options.parts) else ():
            print(f"| {row.title} | {row.figure} |")


if __name__ == "__main__":
    main()
