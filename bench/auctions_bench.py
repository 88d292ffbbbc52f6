"""The five query kinds on real auctions, searched in titles and descriptions, while prices change."""

import argparse
import json
import random
import re
from pathlib import Path
from typing import Any

from psycopg.rows import dict_row

from bench.compare_bench import UPDATES
from bench.report import query_line
from bench.systems import KINDS, Freshet
from bench.systems.postgres import listings_database, settle
from bench.systems.system import FILES

SEARCHES = 20_000


def search_for(kind: str, auction: dict[str, Any], draw: random.Random) -> dict[str, Any]:
    """Like the generated workload's, it takes its words from a title, so it has a match."""
    words = re.findall(r"[^\W_]{2,}", auction["title"]) or [auction["title"]]
    text = " ".join(draw.sample(words, min(len(words), draw.randint(1, 2))))
    category = {"category": auction["category"]}
    if kind == "words":
        return {"q": text, "total": "none"}
    if kind == "filtered":
        prices = {"low": auction["price"] // 2, "high": auction["price"] * 2}
        within = "category = $category AND price BETWEEN $low AND $high"
        return {"q": text, "filter": within, "params": category | prices, "sort": "price:asc", "total": "none"}
    if kind == "facets":
        return {"q": text, "facets": "category,country,price(10,50,200)"}
    if kind == "browse":
        return {"filter": "category = $category", "params": category, "sort": "ends_at:asc", "total": "none"}
    return {"q": draw.choice(words)[: draw.randint(2, 5)] + "*", "total": "none"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=Path, required=True, help="auctions, in the CSV that the demo takes")
    parser.add_argument("--columns", type=int, default=1)
    parser.add_argument("--seconds", type=float, default=10, help="of each measurement")
    options = parser.parse_args()

    with Freshet(0, options.columns) as freshet:
        database = listings_database(freshet, "auctions.sql")
        freshet.configure(database, FILES / "auctions.toml")
        freshet.cluster.ctl("import", options.items.resolve(), "--table", "auctions")
        with database.connect() as connection:
            connection.execute("call list_auctions()")
            rows = connection.cursor(row_factory=dict_row)
            auctions = rows.execute(
                "select title, category, ceil(price)::int price from listings order by id"
            ).fetchall()
        settle(database)
        freshet.listings = len(auctions)
        freshet.start()

        draw = random.Random(1)
        requests = freshet.directory / "requests"
        for kind in KINDS:
            searches = (search_for(kind, draw.choice(auctions), draw) for _ in range(SEARCHES))
            requests.write_text("".join(f"/v1/collections/listings/search {json.dumps(s)}\n" for s in searches))
            print(query_line(kind, freshet.run("queries", requests=requests, seconds=options.seconds, **UPDATES)))
        print(f"Resident memory of the nodes, with {len(auctions):,} auctions: {freshet.memory() / 1e6:,.0f} MB")


if __name__ == "__main__":
    main()
