"""Recall against speed: Freshet beside pgvector under bids, and its index alone beside Faiss."""

import argparse
import json
import sys
from functools import partial
from pathlib import Path

from bench.vectors.data import embedded, generated
from bench.vectors.indexes import faiss_indexes, freshet_index
from bench.vectors.report import NAMES, Results, chart, table
from bench.vectors.servers import freshet_server, pgvector_server


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add(
        "--catalogue", type=Path, help="CSV, or .csv.xz, whose column title is embedded; without, vectors are generated"
    )
    add("--queries", type=Path, help="CSV with the column query; by default the beginnings of other titles")
    add("--size", type=int, default=250_000, help="how many vectors")
    add(
        "--parts", nargs="*", choices=NAMES, default=list(NAMES), help="the others are kept from a run on the same data"
    )
    add("--seconds", type=float, default=2, help="of each figure")
    add("--cache", type=Path, default=Path("build/embeddings"), help="a folder for the embeddings")
    add("--output", type=Path, default=Path("build/vectors"), help="for OUTPUT.json and OUTPUT.svg")
    options = parser.parse_args()
    if options.size < 1000:
        parser.error("--size must be at least 1000")
    return options


def main() -> int:
    options = parse_options()
    file = options.output.with_suffix(".json")
    results: Results = {"data": {name: str(vars(options)[name]) for name in ("catalogue", "queries", "size")}}
    if file.exists() and (earlier := json.loads(file.read_text())).get("data") == results["data"]:
        results = earlier
    try:
        if options.catalogue:
            data = embedded(options.catalogue, options.queries, options.size, options.cache)
        else:
            data = generated(options.size)
        parts = {
            "index": partial(freshet_index, data),
            "faiss": partial(faiss_indexes, data),
            "freshet": partial(freshet_server, data, options.seconds),
            "pgvector": partial(pgvector_server, data, options.seconds),
        }
        for part in options.parts:
            print(f"Measuring {part} on {len(data.vectors):,} vectors", file=sys.stderr)
            results[part] = parts[part]()
            file.write_text(json.dumps(results, indent=1) + "\n")
            chart(results, options.output.with_suffix(".svg"))
    except (FileNotFoundError, ValueError) as error:
        sys.exit(str(error))
    print(table(results))
    return 0


if __name__ == "__main__":
    sys.exit(main())
