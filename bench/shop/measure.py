"""Times one engine."""

import statistics
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import asdict, dataclass
from typing import Any

from bench.systems.system import System
from bench.tools import run_tool

from .checks import check
from .requests import REQUESTS
from .writes import Writes, burst_rate, delays, steady_writes

P99_SAMPLES = 2000
SAMPLED_QUERIES = 200
# The share of the writes that also change the title.
WRITES = {"none": None, "bids": 0.0, "titles": 0.1}


@dataclass
class Plan:
    rows: Sequence[str]
    writes: Sequence[str]
    seconds: float
    most_seconds: float
    searches_only: bool  # no checks, freshness or burst


def _replay(system: System, row: str, queries: Sequence[str], **options: object) -> Any:
    request = REQUESTS[row]
    file = system.directory / f"{row}.requests"
    if not file.exists():
        file.write_text("".join(system.encode(request, request.typed(query)) + "\n" for query in queries))
    return run_tool("freshet-replay", file, **system.replay_options(request), **options)


def _freshness(system: System, queries: Sequence[str], plan: Plan, capacity: float) -> dict[str, float]:
    """While it answers the first row at half of its own capacity."""
    seconds = min(20, plan.most_seconds)
    with ThreadPoolExecutor(1) as pool, steady_writes(system, 0) as writes:
        searches = pool.submit(_replay, system, plan.rows[0], queries, seconds=seconds, rate=capacity / 2)
        seen = delays(system, writes, round(P99_SAMPLES * seconds / 20))
        searches.result()
    cuts = statistics.quantiles(seen, n=100, method="inclusive")
    return {"count": len(seen), "p50_ms": 1000 * cuts[49], "p99_ms": 1000 * cuts[98]}


def measure(system: System, queries: Sequence[str], plan: Plan) -> dict[str, Any]:
    def checked() -> list[dict[str, Any]]:
        requests = [REQUESTS[row] for row in plan.rows]
        return [] if plan.searches_only else [asdict(check(system.search, system.products, requests))]

    figures: dict[str, Any] = {"checks": checked(), "searches": {}, "writes_per_second": {}}
    if not plan.searches_only:
        # An engine that corrects no typo is quick to find nothing.
        found = [bool(system.search(REQUESTS["plain"], query).hits) for query in queries[:SAMPLED_QUERIES]]
        figures["share_found"] = statistics.fmean(found)
    # On other queries than those with which a measurement begins.
    with steady_writes(system, 0) if system.warms_up_under_writes else nullcontext():
        for row in plan.rows:
            _replay(system, row, queries, seconds=system.warm_up * plan.seconds, first=len(queries) // 2)
    system.rest()

    for mix in plan.writes:
        retitled = WRITES[mix]
        runs = figures["searches"][mix] = {}
        with nullcontext(Writes()) if retitled is None else steady_writes(system, retitled) as writes:
            for row in plan.rows:
                # The main table is the one under bids, and only it waits for the samples of a p99.
                samples = P99_SAMPLES if mix == "bids" else 0
                options = {"seconds": plan.seconds, "samples": samples, "most_seconds": plan.most_seconds}
                runs[row] = _replay(system, row, queries, **options)
                print(f"{system.title}, writes {mix}, {row}: {runs[row]['per_second']:,.0f}/s", file=sys.stderr)
        figures["writes_per_second"][mix] = writes.per_second
    figures["memory"] = system.memory()

    if not plan.searches_only:
        capacity = min(runs[plan.rows[0]]["per_second"] for runs in figures["searches"].values())
        figures["freshness"] = _freshness(system, queries, plan, capacity)
        figures["burst_per_second"] = burst_rate(system)
    figures["checks"] += checked()
    return figures
