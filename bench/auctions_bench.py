"""The marketplace example when very many auctions end in the same second."""

import argparse
import tempfile
import time
from pathlib import Path

from localcluster import Cluster, Postgres, wait_until
from marketplace import create_schema
from marketplace.demo import configure
from marketplace.generator import generate


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--auctions", type=int, default=100_000)
    count = parser.parse_args().auctions

    with (
        tempfile.TemporaryDirectory() as folder,
        Postgres() as postgres,
        Cluster(Path(folder), postgres.create_database()) as cluster,
    ):
        primary = cluster.primary
        configure(cluster, [])
        with primary.connect() as db:
            create_schema(db)
            generate(db, count)
        # Far enough ahead for the rows to be rewritten and indexed first.
        end = int(time.time()) + 10 + count // 5000
        primary.sql("update items set ends_at = to_timestamp(%s)", [end])
        primary.sql("vacuum analyze")
        cluster.start().start_worker().wait_ready("/healthz")
        if cluster.node.search("items")["total"] != count or time.time() >= end:
            raise SystemExit("The auctions ended before all was set up. Try again on a quieter machine.")
        time.sleep(end - time.time())

        def seconds_until_none(rows: str) -> float:
            wait_until(lambda: primary.value(f"select not exists ({rows})"), f"no rows from: {rows}", 600)
            return time.time() - end

        print(f"{count:,} auctions end in the same second, with a feeder, a node and one worker running.")
        print(f"Offered by search at that moment: {cluster.node.search('items')['total']}")
        closing = seconds_until_none("select from items where status = 'active' order by ends_at limit 1")
        sold = primary.value("select count(*) from items where status = 'sold'")
        print(f"All closed after {closing:.1f} s, {sold:,} of them sold")
        left = cluster.node.search("items", include_expired=True, after_xid=primary.write())["total"]
        print(f"{left} left in the index after {time.time() - end:.1f} s")
        print(f"All events consumed after {seconds_until_none('select from freshet.queue'):.1f} s")


if __name__ == "__main__":
    main()
