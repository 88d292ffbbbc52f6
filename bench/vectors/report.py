"""The figures as a table and as a chart."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from .data import SHARES, Point

Results = dict[str, dict[str, Any]]  # by part

LEAST_RECALL = 0.95
NAMES = {"index": "Freshet", "faiss": "Faiss", "freshet": "Freshet", "pgvector": "pgvector"}
CURVES = {"alone": "The index alone"} | {
    str(share): "No filter" if share == 1 else f"A filter that passes {100 * share:g}%" for share in SHARES
}


def curves_of(results: Results, curve: str) -> dict[str, list[Point]]:
    return {
        NAMES[part]: [Point(*point) for point in results[part]["curves"][curve]]
        for part in NAMES
        if curve in results.get(part, {}).get("curves", {})
    }


def _rows(results: Results) -> Iterator[tuple[str, str]]:
    for curve, title in CURVES.items():
        cells, rates = [], []
        for name, points in curves_of(results, curve).items():
            best = max((p for p in points if p.recall >= LEAST_RECALL), key=lambda p: p.per_second, default=None)
            if best:
                rates.append(best.per_second)
                cells.append(f"{name} {best.per_second:,.0f}/s ({best.setting}; recall {best.recall:.3f})")
            else:
                cells.append(f"{name} reached only {max(point.recall for point in points):.3f}")
        if cells:
            yield title, ", ".join(cells) + (f": {rates[0] / rates[1]:.2f}×" if len(rates) == 2 else "")
    if index := results.get("index"):
        yield "Building the index", f"{index['build_seconds']:.1f} s"
        yield "Bytes for each dimension, in the index", f"{index['bytes_per_dimension']:.2f}"
        yield "Recall as loaded; replaced twice", f"{index['recall_loaded']:.3f}; {index['recall_replaced']:.3f}"
    if server := results.get("freshet"):
        yield "Bytes for each dimension, resident in the node", f"{server['resident_per_dimension']:.2f}"
        yield "From a commit until found, p50 / p99", "{p50_ms:.1f} / {p99_ms:.1f} ms, of {count}".format(
            **server["delay"]
        )
    for part in ("freshet", "pgvector"):
        if part in results:
            yield f"Bids/s beside {NAMES[part]}", f"{results[part]['bids_per_second']:,.0f}"


def table(results: Results) -> str:
    lines = [(f"At recall@10 ≥ {LEAST_RECALL}", ""), ("---", "---"), *_rows(results)]
    return "".join(f"| {title} | {cell} |\n" for title, cell in lines)


def _frontier(points: Sequence[Point]) -> list[Point]:
    """Those than which none is both faster and better."""
    kept: list[Point] = []
    for point in sorted(points, key=lambda point: -point.per_second):
        if not kept or point.recall > kept[-1].recall:
            kept.append(point)
    return kept


def chart(results: Results, path: Path) -> None:
    shown = [curve for curve in CURVES if curves_of(results, curve)]
    figure = Figure(figsize=(3.2 * len(shown), 3.4), layout="constrained")
    for axes, curve in zip(figure.subplots(1, len(shown), squeeze=False)[0], shown):
        for name, points in curves_of(results, curve).items():
            _, recalls, rates = zip(*_frontier(points))
            axes.semilogy(recalls, rates, "o-", label=name, color="#0b7a75" if name == "Freshet" else "#5b6b8c")
        axes.axvline(LEAST_RECALL, color="#cbd2de", zorder=0)
        axes.set(title=CURVES[curve], xlabel="Recall@10", ylabel="Searches a second", xlim=(0.8, 1.005))
        axes.legend()
    figure.savefig(path)
