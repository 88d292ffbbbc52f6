"""A shop's seven requests on Freshet and on each installed peer in turn, checked and timed alike."""

import argparse
import gc
import json
import sys
from collections.abc import Sequence
from multiprocessing.connection import Client, Listener
from pathlib import Path

from bench.shop.catalogue import make_products, make_queries
from bench.shop.measure import WRITES, Plan, measure
from bench.shop.report import Results, chart, objections, tables
from bench.shop.requests import REQUESTS
from bench.systems import SYSTEMS, Freshet

SOCKET = "build/bench.socket"


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--catalogue", type=Path, help="CSV, or .csv.xz, with title and any of description, category and brand")
    add("--queries", type=Path, help="CSV with the column query; by default they are drawn from the titles")
    add("--size", type=int, default=1_000_000, help="the most products")
    add("--systems", nargs="+", choices=SYSTEMS, default=[name for name, kind in SYSTEMS.items() if kind.installed()])
    add("--rows", nargs="+", choices=REQUESTS, default=list(REQUESTS))
    add("--writes", nargs="+", choices=WRITES, default=list(WRITES), help="a table for each")
    add("--seconds", type=float, default=3, help="of each figure")
    add("--most-seconds", type=float, default=20, help="of a figure that needs longer for the samples of its p99")
    add("--searches-only", action="store_true", help="leave out the checks, freshness and the burst of bids")
    add("--columns", type=int, default=1, help="of Freshet")
    add("--output", type=Path, default=Path("build/compare"), help="for OUTPUT.json and OUTPUT.svg")
    add("--keep", action="store_true", help="only load Freshet, and keep it up for runs with --kept")
    add(
        "--kept", choices=["run", "restart", "stop"], help="measure that cluster, restart its programs first, or end it"
    )
    return parser.parse_args()


def plan_of(options: argparse.Namespace) -> Plan:
    writes = [mix for mix in WRITES if mix in options.writes]
    return Plan(options.rows, writes, options.seconds, options.most_seconds, options.searches_only)


def keep(freshet: Freshet, queries: Sequence[str]) -> None:
    """Takes its orders on a socket in the file system, which reaches into this network namespace."""
    freshet.load()
    Path(SOCKET).unlink(missing_ok=True)
    with Listener(SOCKET) as listener:
        print(f"Ready for `scripts/bench --kept run`. The config and logs are in {freshet.directory}")
        while True:
            with listener.accept() as caller:
                order, plan = caller.recv()
                if order == "stop":
                    return caller.send({})
                if order == "restart":
                    freshet.restart()
                caller.send({freshet.title: measure(freshet, queries, plan)})


def compare(options: argparse.Namespace) -> Results:
    try:
        products = make_products(options.catalogue, options.size)
        queries = make_queries(products, options.queries)
    except (OSError, ValueError) as error:
        sys.exit(str(error))
    gc.freeze()  # or a collection of these would hold up the writes
    print(f"{len(products):,} products and {len(queries):,} queries", file=sys.stderr)
    Freshet.columns = options.columns
    if options.keep:
        with Freshet(products) as freshet:
            keep(freshet, queries)
        return {}

    results: Results = {}
    for name in options.systems:
        with SYSTEMS[name](products) as system:
            loaded = {"load_per_second": len(products) / system.load()}
            results[system.title] = loaded | measure(system, queries, plan_of(options))
        options.output.with_suffix(".json").write_text(json.dumps(results, indent=2) + "\n")
    if "bids" in options.writes:
        options.output.with_suffix(".svg").write_text(chart(results))
    return results


def ask_kept(options: argparse.Namespace) -> Results:
    with Client(SOCKET) as cluster:
        cluster.send((options.kept, plan_of(options)))
        return dict(cluster.recv())


def main() -> int:
    options = parse_options()
    results = ask_kept(options) if options.kept else compare(options)
    if not results:
        return 0
    found = list(objections(results))
    print(tables(results), *found, sep="\n")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
