"""What many rules and synonyms cost a search that they do not touch, and how soon a changed one holds."""

import argparse
import json
import random
import statistics
import time

from localcluster import Cluster

from bench.listings import CONFIG, WARM_UP_SECONDS, serve_listings
from bench.pairs import added_time
from bench.tools import run_tool

# Two collections of the same listings, each with tables of its own. Only those of `ruled` are filled.
TABLES = """
create table {name}_synonyms (id serial primary key, words text[], finds text[]);
create table {name}_rules (id serial primary key, query text, contains boolean, context text, pin text[]);
"""
FROM_TABLES = """[collections.{name}]
synonyms_from = "select words, finds from {name}_synonyms"
rules_from = "select * from {name}_rules"
"""
NAMES = {False: "bare", True: "ruled"}
# No listing has these words, so that every search has the same hits with the rows and without.
FILL = """
insert into ruled_synonyms (words) select array['qz' || n, 'qy' || n || ' qx'] from generate_series(1, {rows}) n;
insert into ruled_rules (query, contains, pin)
  select 'qw' || n || ' qv', n % 2 = 0, array[n] from generate_series(1, {rows}) n
"""


def config_of(name: str) -> str:
    config = CONFIG.replace("[collections.listings]\n", FROM_TABLES.format(name=name))
    return config.replace("collections.listings", f"collections.{name}")


def await_write(cluster: Cluster, statement: str) -> float:
    """Gives the seconds from its commit until a search reflects it."""
    xid = cluster.primary.write(statement)
    start = time.monotonic()
    cluster.node.search("ruled", limit=1, after_xid=xid, timeout_ms=120_000)
    return time.monotonic() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--listings", type=int, default=300_000)
    parser.add_argument("--rows", type=int, default=100_000, help="of rules, and as many of synonyms")
    parser.add_argument("--pairs", type=int, default=100)
    parser.add_argument("--seconds", type=float, default=0.2, help="of each run")
    options = parser.parse_args()
    with serve_listings(options.listings) as listings:
        cluster, chance = listings.cluster, random.Random(1)
        titles = [title.split() for title, in cluster.primary.sql("select title from listings order by id limit 5000")]
        queries = [" ".join(chance.sample(words, min(len(words), chance.randint(1, 3)))) for words in titles]
        (cluster.directory / "searches").write_text("".join(json.dumps({"q": q}) + "\n" for q in queries))
        cluster.primary.sql("".join(TABLES.format(name=name) for name in NAMES.values()))
        cluster.configure("".join(map(config_of, NAMES.values())))
        cluster.ctl("apply")

        def rate(ruled: bool, first: int, seconds: float = options.seconds) -> float:
            where = {"address": cluster.node.address, "route": f"/v1/collections/{NAMES[ruled]}/search"}
            run = run_tool("freshet-replay", cluster.directory / "searches", **where, first=first, seconds=seconds)
            return float(run["per_second"])

        load = await_write(cluster, FILL.format(rows=options.rows))
        one_more = "insert into ruled_rules (query, pin) values ('qu{}', '{{1}}')"
        change = statistics.median(await_write(cluster, one_more.format(n)) for n in range(20))
        print(f"From commit until in force: {load:.1f} s for all rows, {1000 * change:.0f} ms for one more")
        for ruled in NAMES:
            rate(ruled, 0, WARM_UP_SECONDS)
        print(f"Time for a search, with {options.rows:,} rows in each table:", added_time(rate, options.pairs))


if __name__ == "__main__":
    main()
