"""Vectors, queries, and what a scan of floats finds."""

import hashlib
import os
import random
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy
from embedder.model import Model

from bench.shop.catalogue import read_csv

Array = Any  # of numpy
MODEL = "Xenova/all-MiniLM-L6-v2"
DIMENSIONS = 384
QUERIES = 500
TOP = 10
CHUNK = 5000
SHARES = (1.0, 0.1, 0.01, 0.001)  # that the filters pass


class Point(NamedTuple):
    """One setting of one engine."""

    setting: str
    recall: float
    per_second: float


class Data:
    """Row `i` has the id `i`. Its price is in the band `i % 1000`, and bids keep it there."""

    def __init__(self, vectors: Array, queries: Array) -> None:
        self.vectors, self.queries = vectors, queries
        bands = numpy.arange(len(vectors)) % 1000
        self._least: dict[float, list[float]] = {share: [] for share in SHARES}
        self._wanted = {share: min(TOP, int((bands < 1000 * share).sum())) for share in SHARES}
        for first in range(0, len(queries), 50):
            scores = queries[first : first + 50] @ vectors.T
            for share, wanted in self._wanted.items():
                self._least[share] += list(numpy.partition(scores[:, bands < 1000 * share], -wanted)[:, -wanted])

    def recall(self, found: Sequence[Sequence[int]], share: float = 1.0) -> float:
        """Of the first queries. A row that ties with the tenth counts."""
        right = 0
        for query, least, ids in zip(self.queries, self._least[share], found):
            passing = [id for id in set(ids) if id >= 0 and id % 1000 < 1000 * share]
            right += int((self.vectors[passing] @ query >= least - 1e-6).sum())
        return right / self._wanted[share] / len(found)


def embed(texts: Sequence[str], cache: Path) -> Array:
    """Each chunk is kept as soon as it is done, so a run that is cut short, or a smaller one, is not lost."""
    cache.mkdir(parents=True, exist_ok=True)
    model = None
    chunks = []
    for first in range(0, len(texts), CHUNK):
        chunk = texts[first : first + CHUNK]
        file = cache / hashlib.sha256("\0".join([MODEL, *chunk]).encode()).hexdigest()[:20]
        if not file.exists():
            print(f"Embedding from {first:,} of {len(texts):,}", file=sys.stderr)
            model = model or Model(MODEL, os.cpu_count() or 1)
            file.with_suffix(".part").write_bytes(b"".join(model.embed(chunk)))
            file.with_suffix(".part").rename(file)
        chunks.append(numpy.fromfile(file, "<f4").reshape(-1, DIMENSIONS))
    return numpy.concatenate(chunks)


def embedded(catalogue: Path, queries: Path | None, size: int, cache: Path) -> Data:
    """Only names in ASCII, since the model knows English alone. Without a file, queries are the heads of others."""
    names = sorted({row[0] for row in read_csv(catalogue, "title") if row[0].isascii()})
    random.Random(1).shuffle(names)
    if len(names) < size + QUERIES:
        raise ValueError(f"{catalogue} has {len(names):,} different names in ASCII; lower --size")
    asked = [" ".join(name.split()[:3]) for name in names[-QUERIES:]]
    if queries:
        asked = sorted({row[0] for row in read_csv(queries, "query")})
        random.Random(2).shuffle(asked)
    return Data(embed(names[:size], cache), embed(asked[:QUERIES], cache))


def generated(size: int) -> Data:
    """Like embeddings, they lie near a space of few dimensions, in topics that overlap."""
    draw = numpy.random.default_rng(1)
    topics = draw.standard_normal((2000, 48), numpy.float32)
    basis = draw.standard_normal((48, DIMENSIONS), numpy.float32)

    def rows(count: int) -> Array:
        latent = topics[draw.integers(len(topics), size=count)] + 0.8 * draw.standard_normal((count, 48), numpy.float32)
        points = latent @ basis + 3 * draw.standard_normal((count, DIMENSIONS), numpy.float32)
        return points / numpy.linalg.norm(points, axis=1, keepdims=True)

    return Data(numpy.concatenate([rows(min(CHUNK, size - first)) for first in range(0, size, CHUNK)]), rows(QUERIES))
