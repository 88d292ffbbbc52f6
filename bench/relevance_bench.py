"""Ranking quality with default settings: mean nDCG@10 of judged queries, searched with match=any."""

import argparse
import csv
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


def mean_ndcg(node: Service, gains: Mapping[str, Mapping[str, float]]) -> float:
    """A hit that nobody judged gains nothing."""
    total = 0.0
    for q, judged in gains.items():
        hits = node.ids("products", q=q, match="any", total="none", limit=DEPTH)
        ideal = discounted_gain(sorted(judged.values(), reverse=True))
        total += discounted_gain([judged.get(hit, 0) for hit in hits]) / ideal
    return total / len(gains)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "folder", type=Path, help="with products.csv (id, title) and judgments.csv (query, product_id, relevance)"
    )
    parser.add_argument("--columns", type=int, default=1)
    options = parser.parse_args()
    gains = read_gains(options.folder / "judgments.csv")
    if not gains:
        parser.error(f"judgments.csv has no query with {FEWEST_JUDGMENTS} or more judgments")

    with Postgres(durable=False) as postgres, tempfile.TemporaryDirectory() as directory:
        with Cluster(Path(directory), postgres.create_database()) as cluster:
            cluster.primary.sql(SCHEMA)
            titles = load_titles(cluster, options.folder / "products.csv")
            cluster.configure(CONFIG, columns=options.columns)
            score = mean_ndcg(cluster.start().node, gains)
    print(f"nDCG@{DEPTH} {score:.4f} over {len(gains):,} queries on {len(titles):,} titles")


if __name__ == "__main__":
    main()
