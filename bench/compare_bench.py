"""A shop's requests on Freshet and on each installed peer in turn, checked and timed alike."""

import argparse
import gc
import json
import sys
from collections.abc import Sequence
from contextlib import ExitStack
from multiprocessing.connection import Client, Listener
from pathlib import Path

from bench.shop.catalogue import add_catalogue_options, catalogue_of
from bench.shop.measure import WRITES, Plan, measure
from bench.shop.report import Figures, Results, chart, objections, tables
from bench.shop.requests import REQUESTS
from bench.systems import SYSTEMS, Freshet
from bench.systems.system import System

SOCKET = "build/bench.socket"


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add_catalogue_options(parser)
    add = parser.add_argument
    add("--systems", nargs="+", choices=SYSTEMS, help="by default all that are installed; with --keep, only Freshet")
    add("--rows", nargs="+", choices=REQUESTS, help="by default all but grouped; with --variants, page and grouped")
    add("--variants", type=int, default=1, help="makes so many in a row the variants of one product")
    add("--writes", nargs="+", choices=WRITES, default=list(WRITES), help="a table for each")
    add("--seconds", type=float, default=3, help="of each figure")
    add("--most-seconds", type=float, default=20, help="of a figure that needs longer for the samples of its p99")
    add("--searches-only", action="store_true", help="leave out the checks, freshness and the burst of bids")
    add("--columns", type=int, default=1, help="of Freshet")
    add("--analytics", action="store_true", help="let Freshet count the searches")
    add("--output", type=Path, default=Path("build/compare"), help="for OUTPUT.json and OUTPUT.svg")
    add("--keep", action="store_true", help="only load the systems, and keep them up for runs with --kept")
    add("--kept", choices=["run", "restart", "stop"], help="measure those, restart Freshet first, or end them")
    options = parser.parse_args()
    usual = ["page", "grouped"] if options.variants > 1 else [row for row in REQUESTS if row != "grouped"]
    options.rows = options.rows or usual
    if "grouped" in options.rows and not options.kept:
        able = [name for name, kind in SYSTEMS.items() if kind.can_group]
        if options.variants < 2 or not set(options.systems or ()) <= set(able):
            parser.error(f"the row grouped needs --variants of 2 or more, and is only for {' and '.join(able)}")
        if not options.keep:
            options.systems = options.systems or [name for name in able if SYSTEMS[name].installed()]
    return options


def plan_of(options: argparse.Namespace) -> Plan:
    writes = [mix for mix in WRITES if mix in options.writes]
    return Plan(options.rows, writes, options.seconds, options.most_seconds, options.searches_only)


def installed_systems(names: Sequence[str] | None) -> Sequence[str]:
    if missing := [name for name in names or () if not SYSTEMS[name].installed()]:
        sys.exit(f"Not installed: {', '.join(missing)}. docs/performance.md says how each peer is found.")
    return names or [name for name, kind in SYSTEMS.items() if kind.installed()]


def load(system: System) -> Figures:
    return {"load_per_second": len(system.products) / system.load()}


def keep(systems: dict[str, System], queries: Sequence[str]) -> None:
    """Takes its orders on a socket in the file system, which reaches into this network namespace."""
    loads = {name: load(system) for name, system in systems.items()}
    Path(SOCKET).unlink(missing_ok=True)
    with Listener(SOCKET) as listener:
        folders = ", ".join(str(system.directory) for system in systems.values())
        print(f"Ready for `scripts/bench --kept run`. Configs and logs are in {folders}")
        while True:
            with listener.accept() as caller:
                order, names, plan = caller.recv()
                if order == "stop":
                    return caller.send({})
                if order == "restart" and isinstance(freshet := systems.get("freshet"), Freshet):
                    freshet.restart()
                chosen = {name: system for name, system in systems.items() if name in (names or systems)}
                caller.send({one.title: loads[name] | measure(one, queries, plan) for name, one in chosen.items()})


def compare(options: argparse.Namespace) -> Results:
    names = installed_systems(options.systems or (["freshet"] if options.keep else None))
    products, queries = catalogue_of(options, options.variants)
    gc.freeze()  # or a collection of these would hold up the writes
    Freshet.columns = options.columns
    Freshet.analytics = options.analytics
    if options.keep:
        with ExitStack() as stack:
            keep({name: stack.enter_context(SYSTEMS[name](products)) for name in names}, queries)
        return {}

    results: Results = {}
    for name in names:
        with SYSTEMS[name](products) as system:
            results[system.title] = load(system) | measure(system, queries, plan_of(options))
        save(results, options)  # in case the next one fails
    return results


def ask_kept(options: argparse.Namespace) -> Results:
    with Client(SOCKET) as systems:
        systems.send((options.kept, options.systems, plan_of(options)))
        results = dict(systems.recv())
    if results:
        save(results, options)
    return results


def save(results: Results, options: argparse.Namespace) -> None:
    options.output.with_suffix(".json").write_text(json.dumps(results, indent=2) + "\n")
    if "bids" in options.writes:
        options.output.with_suffix(".svg").write_text(chart(results))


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
