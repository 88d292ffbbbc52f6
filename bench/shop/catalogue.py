"""Products with real or generated text, and what shoppers type."""

import argparse
import csv
import io
import lzma
import random
import re
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from bench.tools import command_line

QUERIES = 25_000
FEWEST_PRODUCTS = 100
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
    model: int | None = None  # the product, if this is one of its variants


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


def with_variants(products: Sequence[Product], count: int) -> list[Product]:
    """As many, of which each `count` in a row share their text and popularity."""
    return [
        products[own.id // count]._replace(id=own.id, price=own.price, active=own.active, model=own.id // count)
        for own in products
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


def add_catalogue_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--catalogue", type=Path, help="CSV, or .csv.xz, with title and any of description, category and brand")
    add("--queries", type=Path, help="CSV with the column query; by default they are drawn from the titles")
    add("--size", type=int, default=1_000_000, help="the most products")


def catalogue_of(options: argparse.Namespace, variants: int = 1) -> tuple[list[Product], list[str]]:
    """The products and the queries. A file that cannot be used ends the program."""
    try:
        products = make_products(options.catalogue, options.size)
        products = with_variants(products, variants) if variants > 1 else products
        queries = make_queries(products, options.queries) if products else []
    except UnicodeDecodeError as error:
        sys.exit(f"The files must be UTF-8, and one is not: {error}")
    except (OSError, ValueError, EOFError, lzma.LZMAError, csv.Error) as error:
        sys.exit(f"Cannot read the catalogue or the queries: {error}")
    print(f"{len(products):,} products and {len(queries):,} queries", file=sys.stderr)
    if len(products) < FEWEST_PRODUCTS or not queries:
        sys.exit(f"It takes at least {FEWEST_PRODUCTS} products and one query.")
    return products, queries
