"""Ranking quality of hybrid search: mean nDCG@10 of judged queries for each `semantic`, with the local model."""

import argparse
import tempfile
from collections.abc import Mapping
from pathlib import Path

from localcluster import Cluster, Postgres, Service, wait_until
from localcluster.embedder import running_embedder

from .relevance_bench import DEPTH, HALVES, SCHEMA, discounted_gain, half_of, load_titles, read_gains

CONFIG = """
[embedders.mini]
url = "{url}/v1/embeddings"
model = "all-MiniLM-L6-v2"
batch = 128
timeout = "10m"
query_timeout = "30s"

[collections.products]
table = "products"
fields.title = "text"
fields.meaning = {{ type = "vector", dimensions = 384, embedder = "mini", from = ["title"] }}
"""


def ndcg_at(node: Service, gains: Mapping[str, Mapping[str, float]], match: str, semantic: float) -> float:
    """A hit that nobody judged gains nothing."""
    total = 0.0
    for q, judged in gains.items():
        result = node.search("products", q=q, match=match, semantic=semantic, total="none", timeout_ms=60_000)
        if semantic > 0 and not result["semantic"]["used"]:
            raise RuntimeError(f"{q!r} was searched by words: {result['semantic']['reason']}")
        found = discounted_gain([judged.get(hit["id"], 0) for hit in result["hits"]])
        total += found / discounted_gain(sorted(judged.values(), reverse=True))
    return total / len(gains)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="as for the benchmark `relevance`")
    parser.add_argument("--half", choices=[*HALVES, "both"], default="held-out", help="of the queries")
    parser.add_argument("--semantic", type=float, nargs="+", default=[0, 0.5, 1])
    parser.add_argument("--match", nargs="+", default=["all", "any"])
    parser.add_argument("--cache", type=Path, default=Path("build/hybrid.sqlite"), help="for vectors (%(default)s)")
    options = parser.parse_args()
    gains = half_of(read_gains(options.folder / "judgments.csv"), options.half)
    if not gains:
        parser.error("judgments.csv has no query in that half that is judged well enough")

    with (
        Postgres(durable=False) as postgres,
        tempfile.TemporaryDirectory() as directory,
        running_embedder(Path(directory), "--cache", options.cache.resolve()) as embedder,
        Cluster(Path(directory), postgres.create_database()) as cluster,
    ):
        cluster.primary.sql(SCHEMA)
        titles = load_titles(cluster, options.folder / "products.csv")
        cluster.configure(CONFIG.format(url=embedder.url))
        node = cluster.start(timeout=600).node
        cluster.start_worker()
        texts = sum(1 for title in titles.values() if title.strip())
        embedded = {"filter": "meaning IS NOT NULL"}
        wait_until(lambda: int(node.search("products", **embedded)["total"]) >= texts, "the vectors", 7200)
        print(f"{len(gains):,} queries on {len(titles):,} titles")
        for match in options.match:
            for semantic in options.semantic:
                print(f"match={match} semantic={semantic:g}: nDCG@{DEPTH} {ndcg_at(node, gains, match, semantic):.4f}")


if __name__ == "__main__":
    main()
