"""The comparison's figures as a table and as a chart."""

from collections.abc import Callable
from typing import Any

Results = dict[str, dict[str, Any]]

SYSTEM_NAMES = {"freshet": "Freshet", "opensearch": "OpenSearch", "postgres": "PostgreSQL GIN", "sphinx": "Sphinx"}
COLOURS = {"freshet": "#0b7a75", "opensearch": "#5b6b8c", "postgres": "#9aa7bd", "sphinx": "#cbd2de"}
KIND_NAMES = {
    "words": "Words, by relevance",
    "filtered": "Words, category and price, by price",
    "facets": "Words, 3 facets and the total",
    "browse": "A category, ending soonest",
    "prefix": "Any ten with a prefix",
}


def percentiles(latency: dict[str, float]) -> str:
    return f"{latency['p50_ms']:,.1f} / {latency['p99_ms']:,.1f}"


def query_line(kind: str, run: dict[str, Any]) -> str:
    speed = f"{run['per_second']:,} queries/s, p50 / p99 {percentiles(run['latency'])} ms"
    return f"{KIND_NAMES[kind]}: {speed}, under {run['updates_per_second']:,} updates/s"


def table(results: Results) -> str:
    def row(title: str, cell: Callable[[dict[str, Any]], str]) -> list[str]:
        return [title, *map(cell, results.values())]

    def query_row(kind: str) -> list[str]:
        runs = (figures["queries"][kind] for figures in results.values())
        cells = (f"{run['per_second']:,.0f} ({run['latency']['p99_ms']:.1f})" for run in runs)
        return [f"{KIND_NAMES[kind]}: queries/s (p99 ms)", *cells]

    rows = [
        ["", *(SYSTEM_NAMES[name] for name in results)],
        ["---", *("--:" for _ in results)],
        *map(query_row, KIND_NAMES),
        row(
            "Fewest updates/s taken meanwhile",
            lambda f: f"{min(q['updates_per_second'] for q in f['queries'].values()):,}",
        ),
        row("Write to searchable at half load, p50 / p99 ms", lambda f: percentiles(f["freshness"]["from_write"])),
        row("Updates/s taken meanwhile", lambda f: f"{f['freshness']['updates_per_second']:,}"),
        row("Price updates/s, sustained", lambda f: f"{f['updates']['per_second']:,.0f}"),
        row("First load, listings/s", lambda f: f"{f['load_per_second']:,.0f}"),
        row("Resident memory, MB", lambda f: f"{f['memory'] / 1e6:,.0f}" if f["memory"] else "not measured"),
        row("Answers equal to a scan, worst kind", lambda f: f"{f['agreement']:.0%}"),
    ]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in rows)


def chart(results: Results) -> str:
    """Bars of queries a second, on one linear scale, as SVG."""
    left, width, line = 130, 480, 17
    most = max(run["per_second"] for figures in results.values() for run in figures["queries"].values())
    shapes = ['<text x="12" y="24" font-size="15" font-weight="bold">Queries a second while prices change</text>']
    y = 34
    for kind, title in KIND_NAMES.items():
        y += line + 6
        shapes.append(f'<text x="12" y="{y}" font-weight="bold">{title}</text>')
        for name, figures in results.items():
            y += line
            rate = figures["queries"][kind]["per_second"]
            length = max(1, round(width * rate / most))
            shapes.append(f'<text x="{left - 8}" y="{y}" text-anchor="end">{SYSTEM_NAMES[name]}</text>')
            shapes.append(f'<rect x="{left}" y="{y - 11}" width="{length}" height="13" fill="{COLOURS[name]}"/>')
            shapes.append(f'<text x="{left + length + 6}" y="{y}">{rate:,.0f}</text>')
    size = f'width="{left + width + 70}" height="{y + line}"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12" fill="#1c2430">'
    return "\n".join([head, f'<rect {size} fill="white"/>', *shapes, "</svg>\n"])
