"""What grows with more columns, more listings and more writes: the time of a search, memory, and checkpoints."""

import argparse
import time
from collections.abc import Iterator
from dataclasses import dataclass

from localcluster import wait_until

from bench.listings import Listings, rewrite_titles, serve_listings
from bench.shop.catalogue import add_catalogue_options, catalogue_of
from bench.shop.measure import Plan, measure
from bench.systems import Freshet

PARTS = ("memory", "listings", "columns")
BIDS = 60_000
CHECKPOINT_SECONDS = 3
KINDS = {"words": "A word query", "browse": "Browsing"}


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


def rates(listings: Listings, seconds: float) -> dict[str, float]:
    listings.run("queries", seconds=seconds)
    return {kind: listings.run("queries", kind=kind, seconds=seconds, batch=20)["per_second"] for kind in KINDS}


def listings_rows(options: argparse.Namespace) -> Iterator[Row]:
    node = ["--checkpoint-seconds", CHECKPOINT_SECONDS, *(["--merge-mb", options.merge_mb] if options.merge_mb else [])]
    with serve_listings(options.size, node_options=node) as listings:
        checkpoint_bytes_at_rest(listings)
        few = rates(listings, options.seconds)
        yield Row("Word queries; browsing, a second", "; ".join(f"{rate:,.0f}" for rate in few.values()))
        if "memory" in options.parts:
            yield from memory_rows(listings)
    if "listings" in options.parts:
        with serve_listings(options.times * options.size, node_options=node) as listings:
            checkpoint_bytes_at_rest(listings)
            for kind, rate in rates(listings, options.seconds).items():
                yield Row(f"{KINDS[kind]} at {options.times} times the listings", f"{few[kind] / rate:.1f}× slower")


def columns_rows(options: argparse.Namespace) -> Iterator[Row]:
    products, queries = catalogue_of(options)
    plan = Plan(["plain", "page"], ["bids"], options.seconds, options.seconds, searches_only=True)
    runs = []
    for Freshet.columns in (1, 2):
        with Freshet(products) as freshet:
            freshet.load()
            measure(freshet, queries, plan)  # while the merges and the compaction that follow a load end
            runs.append(measure(freshet, queries, plan)["searches"]["bids"])
    for row in plan.rows:
        one, two = (run[row]["per_second"] for run in runs)
        yield Row(f"Two columns against one: {row}", f"{two / one:.2f}, or {two:,.0f} against {one:,.0f} a second")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_catalogue_options(parser)
    add = parser.add_argument
    add("--parts", nargs="+", choices=PARTS, default=PARTS, help="columns uses the catalogue; the others, listings")
    add("--times", type=int, default=10, help="as many listings in the larger index")
    add("--seconds", type=float, default=3, help="of each rate")
    add("--merge-mb", type=int, help="for the node with the listings")
    options = parser.parse_args()

    print("| Growth | |\n|---|--:|")
    for wanted, rows in (({"memory", "listings"}, listings_rows), ({"columns"}, columns_rows)):
        for row in rows(options) if wanted & set(options.parts) else ():
            print(f"| {row.title} | {row.figure} |")


if __name__ == "__main__":
    main()
