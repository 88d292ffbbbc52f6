"""Ranking quality: mean nDCG@10 of judged queries for each `match`, and the share of them that find nothing."""

import argparse
import csv
import hashlib
import math
import tempfile
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from localcluster import Cluster, Postgres, Service

SCHEMA = "create table products (id bigint primary key, title text not null)"
CONFIG = """
[collections.products]
table = "products"
fields = { title = "text" }
"""
DEPTH = 10
FEWEST_JUDGMENTS = 5
HALVES = ("tuning", "held-out")


def load_titles(cluster: Cluster, path: Path) -> dict[str, str]:
    """Fills the table from a CSV file with the columns `id` and `title`, and returns those."""
    with open(path, encoding="utf-8-sig", newline="") as file:
        titles = {row["id"]: row["title"] for row in csv.DictReader(file)}
    with cluster.primary.connect() as connection, connection.cursor().copy("copy products from stdin") as copy:
        for row in titles.items():
            copy.write_row(row)
    return titles


def read_gains(path: Path) -> dict[str, dict[str, float]]:
    """Each query's gain by product, for the queries that are judged well enough. Relevance 1 is no gain."""
    gains: dict[str, dict[str, float]] = defaultdict(dict)
    with open(path, encoding="utf-8-sig", newline="") as file:
        for row in csv.DictReader(file):
            gains[row["query"]][row["product_id"]] = float(row["relevance"]) - 1
    return {q: judged for q, judged in gains.items() if len(judged) >= FEWEST_JUDGMENTS and any(judged.values())}


def discounted_gain(gains: Sequence[float]) -> float:
    return sum(gain / math.log2(rank + 2) for rank, gain in enumerate(gains[:DEPTH]))


def measure(node: Service, gains: Mapping[str, Mapping[str, float]], match: str) -> tuple[float, float]:
    """Mean nDCG, and the share of queries without a hit. A hit that nobody judged gains nothing."""
    total = 0.0
    empty = 0
    for q, judged in gains.items():
        hits = node.ids("products", q=q, match=match, total="none", limit=DEPTH, timeout_ms=60_000)
        ideal = discounted_gain(sorted(judged.values(), reverse=True))
        total += discounted_gain([judged.get(hit, 0) for hit in hits]) / ideal
        empty += not hits
    return total / len(gains), empty / len(gains)


def half_of(gains: Mapping[str, Mapping[str, float]], half: str) -> dict[str, Mapping[str, float]]:
    """Choose constants on the tuning half alone, so that the other can tell how well they do."""
    return {q: gains[q] for q in gains if half in ("both", HALVES[hashlib.sha256(q.encode()).digest()[0] % 2])}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "folder", type=Path, help="with products.csv (id, title) and judgments.csv (query, product_id, relevance)"
    )
    parser.add_argument("--columns", type=int, default=1)
    parser.add_argument("--half", choices=[*HALVES, "both"], default="held-out", help="of the queries")
    parser.add_argument("--match", nargs="+", default=["all", "relax", "any"])
    options = parser.parse_args()
    gains = half_of(read_gains(options.folder / "judgments.csv"), options.half)
    if not gains:
        parser.error(f"judgments.csv has no query in that half with {FEWEST_JUDGMENTS} or more judgments")

    with Postgres(durable=False) as postgres, tempfile.TemporaryDirectory() as directory:
        with Cluster(Path(directory), postgres.create_database()) as cluster:
            cluster.primary.sql(SCHEMA)
            titles = load_titles(cluster, options.folder / "products.csv")
            cluster.configure(CONFIG, columns=options.columns)
            node = cluster.start(timeout=600).node
            print(f"{len(gains):,} queries on {len(titles):,} titles")
            for match in options.match:
                score, empty = measure(node, gains, match)
                print(f"match={match}: nDCG@{DEPTH} {score:.4f}; {empty:.1%} find nothing")


if __name__ == "__main__":
    main()
