"""Indexes alone: in process, on one thread, with no writes."""

import json
import math
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import faiss

from bench.tools import command_line

from .data import DIMENSIONS, TOP, Data, Point


def freshet_index(data: Data) -> dict[str, Any]:
    with tempfile.TemporaryDirectory(prefix="freshet-bench-") as folder:
        files = {"vectors": Path(folder, "vectors"), "queries": Path(folder, "queries")}
        data.vectors.tofile(files["vectors"])
        data.queries.tofile(files["queries"])
        printed = subprocess.check_output(command_line("freshet-bench", "vector_index", **files))
    built, *loaded, replaced = map(json.loads, printed.splitlines())
    points = [Point(f"effort {run['effort']}", data.recall(run["found"]), run["per_second"]) for run in loaded]
    return {
        "curves": {"alone": points},
        "build_seconds": built["seconds"],
        "bytes_per_dimension": built["bytes"] / data.vectors.size,
        "recall_loaded": next(point.recall for point, run in zip(points, loaded) if run["effort"] == 1),
        "recall_replaced": data.recall(replaced["found"]),
    }


def faiss_indexes(data: Data) -> dict[str, Any]:
    """A graph, and an inverted file with short codes whose best are ranked again. Each gets all queries in one call."""
    lists = min(round(2 * math.sqrt(len(data.vectors))), len(data.vectors) // 40)
    probes = [count for count in (8, 16, 32, 48, 64, 96, 128, 192, 256, 512) if count <= lists]
    kinds = {
        "HNSW32,SQ8": [f"efSearch={width}" for width in (16, 24, 32, 48, 64, 96, 128, 192, 256, 512)],
        f"IVF{lists},PQ{DIMENSIONS // 4}x4fs,Refine(SQ8)": [
            f"nprobe={count},k_factor_rf={factor}" for count in probes for factor in (5, 10, 20, 40)
        ],
    }
    points = []
    threads = faiss.omp_get_max_threads()
    for kind, settings in kinds.items():
        index = faiss.index_factory(DIMENSIONS, kind)  # at length 1, distance orders as the cosine does
        faiss.omp_set_num_threads(threads)
        index.train(data.vectors[: 40 * lists])
        index.add(data.vectors)
        faiss.omp_set_num_threads(1)
        for setting in settings:
            faiss.ParameterSpace().set_index_parameters(index, setting)
            start = time.monotonic()
            _, found = index.search(data.queries, TOP)
            rate = len(data.queries) / (time.monotonic() - start)
            points.append(Point(f"{kind} {setting}", data.recall(found.tolist()), rate))
    return {"curves": {"alone": points}}
