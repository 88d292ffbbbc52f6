"""The comparison's figures as tables and as a chart."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from .measure import P99_SAMPLES
from .requests import REQUESTS

Figures = dict[str, Any]
Results = dict[str, Figures]  # by each engine's title

HEADINGS = {"none": "With no writes", "bids": "Under bids", "titles": "Under bids and new titles"}
COLOURS = ("#0b7a75", "#5b6b8c", "#9aa7bd", "#cbd2de")
# Peers get some slack for the quirks of their tokenisers, which a scan cannot know.
PEERS_FAULTS = 0.05
LEAST_RANKING = 0.25


def _p99(latency: dict[str, float]) -> str:
    return f"{latency['p99_ms']:,.1f}" if latency["count"] >= P99_SAMPLES else "–"


def _rate(run: Figures) -> str:
    return f"{run['per_second']:,.{0 if run['per_second'] >= 10 else 1}f}"


def _markdown(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = [header, ["---", *["--:"] * (len(header) - 1)], *rows]
    return "".join(f"| {' | '.join(cells)} |\n" for cells in lines)


def _search_table(results: Results, mix: str) -> str:
    rows = []
    for row in next(iter(results.values()))["searches"][mix]:
        runs = [figures["searches"][mix][row] for figures in results.values()]
        rows.append([REQUESTS[row].title, *(f"{_rate(run)} ({_p99(run['latency'])})" for run in runs)])
        if len(runs) > 1:
            rows[-1].append(f"{runs[0]['per_second'] / max(run['per_second'] for run in runs[1:]):,.2f}×")
    ratio = ["Against the best other"] if len(results) > 1 else []
    if mix != "none":
        taken = (f"{figures['writes_per_second'][mix]:,.0f}" for figures in results.values())
        rows.append(["Writes/s taken", *taken, *[""] * len(ratio)])
    return _markdown([f"{HEADINGS[mix]}: searches/s (p99 ms)", *results, *ratio], rows)


def _memory(figures: Figures) -> str:
    return " + ".join(f"{size / 1e6:,.0f} {part}" for part, size in figures["memory"].items()) or "not measured"


def _right_answers(figures: Figures) -> str:
    return "; ".join(f"{c['asked'] - len(c['faults'])} of {c['asked']}" for c in figures["checks"])


def _ranking(figures: Figures) -> str:
    return "; ".join("–" if c["ranking"] is None else f"{c['ranking']:.2f}" for c in figures["checks"])


OTHER_ROWS: list[tuple[str, str, Callable[[Figures], str]]] = [
    (
        "freshness",
        "Write to searchable at half load, p50 / p99 ms",
        lambda figures: f"{figures['freshness']['p50_ms']:,.1f} / {_p99(figures['freshness'])}",
    ),
    ("burst_per_second", "Bids/s in a burst", lambda figures: f"{figures['burst_per_second']:,.0f}"),
    ("load_per_second", "First load, products/s", lambda figures: f"{figures['load_per_second']:,.0f}"),
    ("memory", "Resident memory, MB", _memory),
    ("share_found", "Queries that find something", lambda figures: f"{figures['share_found']:.0%}"),
    ("checks", "Right answers, before; after the writes", _right_answers),
    ("checks", "Ranking, from chance (0) to BM25 (1)", _ranking),
]


def tables(results: Results) -> str:
    first = next(iter(results.values()))
    rows = [[title, *map(cell, results.values())] for key, title, cell in OTHER_ROWS if first.get(key)]
    return "\n".join([*(_search_table(results, mix) for mix in first["searches"]), _markdown(["", *results], rows)])


def objections(results: Results) -> Iterator[str]:
    """Why figures do not count."""
    for title, figures in results.items():
        for check in figures["checks"]:
            if len(check["faults"]) > (0 if title == "Freshet" else PEERS_FAULTS * check["asked"]):
                yield "\n  ".join([f"{title} answered differently from a scan:", *check["faults"][:10]])
            if check["ranking"] is not None and check["ranking"] < LEAST_RANKING:
                yield f"{title} ranks little better than chance: {check['ranking']:.2f}"


def chart(results: Results) -> str:
    """Bars of searches a second under bids, each request on a linear scale of its own, as SVG."""
    left, width, line = 130, 480, 17
    shapes = ['<text x="12" y="24" font-size="15" font-weight="bold">Searches a second while prices change</text>']
    y = 34
    for row in next(iter(results.values()))["searches"]["bids"]:
        y += line + 6
        shapes.append(f'<text x="12" y="{y}" font-weight="bold">{REQUESTS[row].title}</text>')
        runs = {title: figures["searches"]["bids"][row] for title, figures in results.items()}
        for (title, run), colour in zip(runs.items(), COLOURS):
            y += line
            length = max(1, round(width * run["per_second"] / max(other["per_second"] for other in runs.values())))
            shapes.append(f'<text x="{left - 8}" y="{y}" text-anchor="end">{title}</text>')
            shapes.append(f'<rect x="{left}" y="{y - 11}" width="{length}" height="13" fill="{colour}"/>')
            shapes.append(f'<text x="{left + length + 6}" y="{y}">{_rate(run)}</text>')
    size = f'width="{left + width + 70}" height="{y + line}"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12" fill="#1c2430">'
    return "\n".join([head, f'<rect {size} fill="white"/>', *shapes, "</svg>\n"])
