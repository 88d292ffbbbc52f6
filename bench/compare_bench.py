"""Runs Freshet and each installed peer in turn, through the same load generator, and compares them."""

import argparse
import json
import sys
from pathlib import Path
from typing import Any

from bench.report import chart, table
from bench.systems import KINDS, SYSTEMS, System

# 2,000 price updates a second, in the small bulks in which a connector would hand them to a search engine.
UPDATES = {"update_rate": 2000, "batch": 20}
# The peers do not stem, so now and then Freshet finds one more form of a word.
LEAST_AGREEMENT = 0.96


def measure(system: System, seconds: float) -> dict[str, Any]:
    figures: dict[str, Any] = {"load_per_second": system.listings / system.load()}
    checks = [system.run("check", kind=kind) for kind in KINDS]
    figures["agreement"] = min(check["right"] / check["asked"] for check in checks)
    for kind in KINDS:
        system.run("queries", kind=kind, seconds=system.warm_up_seconds / len(KINDS), **UPDATES)
    figures["queries"] = {kind: system.run("queries", kind=kind, seconds=seconds, **UPDATES) for kind in KINDS}
    figures["memory"] = system.memory()
    half = figures["queries"]["words"]["per_second"] / 2
    # Each probe forces a refresh on OpenSearch, and many more than these would swamp it.
    figures["freshness"] = system.run("freshness", seconds=6 * seconds, query_rate=half, probe_rate=4, **UPDATES)
    figures["updates"] = system.run("updates", seconds=seconds, batch=1000, connections=2)
    return figures


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--listings", type=int, default=1_000_000)
    parser.add_argument("--seconds", type=float, default=10, help="of each measurement")
    parser.add_argument(
        "--systems", nargs="+", choices=SYSTEMS, default=[n for n, s in SYSTEMS.items() if s.installed()]
    )
    parser.add_argument("--output", type=Path, default=Path("build/compare"), help="for OUTPUT.json and OUTPUT.svg")
    options = parser.parse_args()

    results = {}
    for name in options.systems:
        print(f"Measuring {name}", file=sys.stderr)
        with SYSTEMS[name](options.listings) as system:
            results[name] = measure(system, options.seconds)
        options.output.with_suffix(".json").write_text(json.dumps(results, indent=2) + "\n")
    options.output.with_suffix(".svg").write_text(chart(results))
    print(table(results))
    wrong = [name for name, figures in results.items() if figures["agreement"] < LEAST_AGREEMENT]
    if wrong:
        print(f"These answered differently from a scan, so their figures do not compare: {', '.join(wrong)}")
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
