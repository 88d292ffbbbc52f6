"""Products with real or generated text, and what shoppers type."""

import csv
import io
import lzma
import random
import re
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from bench.tools import command_line

QUERIES = 25_000
TEXT_COLUMNS = ("title", "description", "category", "brand")
WORD = re.compile(r"[^\W_]+")

Texts = tuple[str, ...]  # as in TEXT_COLUMNS


class Product(NamedTuple):
    id: int
    title: str
    description: str | None
    category: str | None
    brand: str | None
    price: int  # in cents
    popularity: int
    active: bool


def read_csv(path: Path, required: str, optional: Sequence[str] = ()) -> Iterator[Texts]:
    """These columns of a CSV file, which may be packed with xz. One that is optional and missing is empty."""
    csv.field_size_limit(1 << 30)
    stream = lzma.LZMAFile(path) if path.suffix == ".xz" else path.open("rb")
    with io.TextIOWrapper(stream, encoding="utf-8-sig", newline="") as file:
        rows = csv.reader(file)
        header = [name.strip().lower() for name in next(rows, [])]
        if required not in header:
            raise ValueError(f"{path} needs the column {required}, and has only: {', '.join(header)}")
        places = [header.index(name) if name in header else len(header) for name in (required, *optional)]
        for row in filter(None, rows):
            row += [""] * (len(header) + 1 - len(row))
            yield tuple([row[place] for place in places])


def generated_texts(size: int) -> list[Texts]:
    """Those of the generated listings, whose sellers stand in for brands."""
    lines = subprocess.check_output(command_line("freshet-bench", "workload", listings=size), text=True).splitlines()
    return [(row[1], "", row[2], row[4]) for row in (line.split("\t") for line in lines)]


def make_products(path: Path | None, size: int) -> list[Product]:
    """At most `size`, drawn from the whole file and in no order, since a file is often sorted. Ids are their places."""
    draw = random.Random(1)
    texts = list(read_csv(path, TEXT_COLUMNS[0], TEXT_COLUMNS[1:])) if path else generated_texts(size)
    return [
        Product(
            id,
            title,
            description or None,
            category or None,
            brand or None,
            price=1 + int(draw.lognormvariate(7.8, 1.2)),
            popularity=min(8000, int(draw.paretovariate(1.5)) - 1),
            active=draw.random() < 0.95,
        )
        for id, (title, description, category, brand) in enumerate(draw.sample(texts, min(size, len(texts))))
    ]


def make_queries(products: Sequence[Product], path: Path | None) -> list[str]:
    """Those of a file's column `query`, or else one to three words of a title, in their order."""
    draw = random.Random(2)
    if path:
        queries = sorted({row[0] for row in read_csv(path, "query") if WORD.search(row[0])})
        return draw.sample(queries, len(queries))
    queries = []
    for product in draw.choices(products, k=QUERIES):
        words = WORD.findall(product.title.lower())
        places = draw.sample(range(len(words)), min(len(words), draw.randint(1, 3)))
        if places:
            queries.append(" ".join(words[place] for place in sorted(places)))
    return queries


def unfinished(query: str) -> str:
    """Its last word loses up to five letters, and keeps at least two."""
    head, space, last = query.rstrip().rpartition(" ")
    return head + space + last[: max(2, len(last) - random.Random(query).randint(0, 5))]
