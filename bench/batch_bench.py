"""Batch work: an import beside a plain COPY and upsert, and closing many auctions that end in the same second."""

import argparse
import subprocess
import tempfile
import time
from pathlib import Path

import marketplace
from localcluster import Cluster, Database, Postgres, wait_until
from localcluster.postgres import postgres_program
from marketplace.demo import configure
from marketplace.generator import generate

from bench.database import SETTINGS, settle
from bench.listings import SCHEMA as LISTINGS

ROWS = """
copy (select n as id, md5(n::text) || ', ' || md5(n || 'b') as title, 'category ' || n % 300 as category,
             'used' as condition, 'seller ' || n % 50000 as seller, round(n % 99999 / 100.0, 2) as price,
             date_trunc('second', now()) + n * interval '1 s' as ends_at, 'active' as status
      from generate_series(1, {}) n) to stdout (format csv, header)
"""
PLAIN = """
create temp table staged (like listings);
\\copy staged from 'listings.csv' (format csv, header)
insert into listings select * from staged on conflict (id) do update
set (title, category, condition, seller, price, ends_at, status) =
    (excluded.title, excluded.category, excluded.condition, excluded.seller, excluded.price, excluded.ends_at,
     excluded.status)
where listings is distinct from excluded;
"""


def timed(cluster: Cluster, command: list[object], script: str = "") -> tuple[float, float]:
    """Seconds, and peak memory in MB."""
    start = time.monotonic()
    words = [str(word) for word in ("/usr/bin/time", "--format=%M", *command)]
    done = subprocess.run(
        words, input=script, text=True, capture_output=True, check=True, cwd=cluster.directory, env=cluster.env
    )
    return time.monotonic() - start, int(done.stderr.split()[-1]) * 1024 / 1e6


def measure_import(database: Database, directory: Path, rows: int) -> None:
    cluster = Cluster(directory, database)
    cluster.configure("")
    database.sql(LISTINGS)
    with database.connect() as db, db.cursor().copy(ROWS.format(rows)) as copy:
        (directory / "listings.csv").write_bytes(b"".join(copy))
    plain = [postgres_program("psql"), "-q1", "-v", "ON_ERROR_STOP=1", "-f", "-", database.url]
    ours = [cluster.programs / "freshetctl", "import", "listings.csv", "--table", "listings"]
    for case, before in (
        ("new", "truncate listings"),
        ("unchanged", "select"),
        ("changed", "update listings set price = -1"),
    ):
        runs = []
        for command, script in ((plain, PLAIN), (ours, "")):
            database.sql(before)
            settle(database)
            runs.append(timed(cluster, command, script))
        (theirs, _), (seconds, memory) = runs
        print(f"{rows:,} {case} rows: {seconds:.1f} s in {memory:.0f} MB, {seconds / theirs:.2f}× COPY and upsert")


def measure_closing(database: Database, directory: Path, auctions: int) -> None:
    """With the example's whole config: the feeder, a node and the consumers are at work meanwhile."""
    with Cluster(directory, database) as cluster, database.connect() as db:
        configure(cluster, [], columns=1)
        marketplace.create_schema(db)
        generate(db, auctions)
        cluster.start()
        ends = database.value("select date_trunc('second', now()) + interval '30 s'")
        database.sql("update items set ends_at = %s", [ends])
        settle(database)
        cluster.start_worker()
        cluster.sync()
        if database.value("select now()") >= ends:
            raise RuntimeError("the auctions ended before all was ready")

        def seconds_until_none(rows: str) -> float:
            wait_until(lambda: not database.sql(f"{rows} limit 1"), f"no rows from: {rows}", 600)
            return float((database.value("select now()") - ends).total_seconds())

        closed = seconds_until_none("select 1 from items where status = 'active' order by ends_at")
        print(f"{auctions:,} auctions are closed {closed:.1f} s after their end")
        print(f"Their events are consumed after {seconds_until_none('select 1 from freshet.queue'):.1f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--auctions", type=int, default=100_000)
    options = parser.parse_args()

    for measure, count in ((measure_import, options.rows), (measure_closing, options.auctions)):
        with Postgres(SETTINGS) as server, tempfile.TemporaryDirectory(prefix="freshet-bench-") as directory:
            measure(server.create_database(), Path(directory), count)


if __name__ == "__main__":
    main()
