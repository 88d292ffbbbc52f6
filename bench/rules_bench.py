"""What many rules and synonyms cost a search that they do not touch, and how soon a changed one holds."""

import argparse
import json
import random
import statistics
import time

from localcluster import Cluster

from bench.listings import CONFIG, serve_listings
from bench.tools import run_tool

TABLES = """
create table shop_synonyms (id serial primary key, words text[], finds text[]);
create table shop_rules (id serial primary key, query text, contains boolean, context text, pin text[]);
"""
FROM_TABLES = """[collections.listings]
synonyms_from = "select words, finds from shop_synonyms"
rules_from = "select * from shop_rules"
"""
# No listing has these words, so that every search has the same hits with the rows and without.
FILL = """
insert into shop_synonyms (words) select array['qz' || n, 'qy' || n || ' qx'] from generate_series(1, {rows}) n;
insert into shop_rules (query, contains, pin)
  select 'qw' || n || ' qv', n % 2 = 0, array[n] from generate_series(1, {rows}) n
"""


def searches_per_second(cluster: Cluster, seconds: float) -> float:
    file, route = cluster.directory / "searches", "/v1/collections/listings/search"
    return float(
        run_tool("freshet-replay", file, address=cluster.node.address, route=route, seconds=seconds)["per_second"]
    )


def await_write(cluster: Cluster, statement: str) -> float:
    """Gives the seconds from its commit until a search reflects it."""
    xid = cluster.primary.write(statement)
    start = time.monotonic()
    cluster.node.search("listings", limit=1, after_xid=xid, timeout_ms=120_000)
    return time.monotonic() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--listings", type=int, default=300_000)
    parser.add_argument("--rows", type=int, default=100_000, help="of rules, and as many of synonyms")
    parser.add_argument("--seconds", type=float, default=5, help="of each measurement")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    with serve_listings(options.listings) as listings:
        cluster, chance = listings.cluster, random.Random(1)
        titles = [title.split() for title, in cluster.primary.sql("select title from listings order by id limit 5000")]
        queries = [" ".join(chance.sample(words, min(len(words), chance.randint(1, 3)))) for words in titles]
        (cluster.directory / "searches").write_text("".join(json.dumps({"q": q}) + "\n" for q in queries))
        cluster.primary.sql(TABLES)
        cluster.configure(CONFIG.replace("[collections.listings]\n", FROM_TABLES))
        cluster.ctl("apply")
        searches_per_second(cluster, 2 * options.seconds)
        bare, full, loads, changes = [], [], [], []
        for _ in range(options.rounds):
            await_write(cluster, "delete from shop_synonyms; delete from shop_rules")
            bare.append(searches_per_second(cluster, options.seconds))
            loads.append(await_write(cluster, FILL.format(rows=options.rows)))
            changes += [
                await_write(cluster, f"insert into shop_rules (query, pin) values ('qu{n}', '{{1}}')")
                for n in range(20)
            ]
            full.append(searches_per_second(cluster, options.seconds))
    without, among = statistics.median(bare), statistics.median(full)
    print(f"Searches a second: {without:,.0f} with empty tables, {among:,.0f} with {options.rows:,} rows in each")
    print(f"Time for a search: {without / among - 1:+.1%}")
    print(f"From commit until in force: {statistics.median(loads):.1f} s for all rows, ", end="")
    print(f"{1000 * statistics.median(changes):.0f} ms for one more")


if __name__ == "__main__":
    main()
