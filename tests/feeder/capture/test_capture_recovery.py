"""Feeders that die or freeze, and databases that crash, are restored or wiped, or cannot be reached."""

import shutil
import subprocess

import pytest
from localcluster import wait_until
from localcluster.postgres import postgres_program

from tests.support.capture import ITEMS_CONFIG, ITEMS_SCHEMA, assert_prices_match, bidding, documents, status, values


def generations(cluster):
    return [generation["id"] for generation in status(cluster)["generations"]]


def await_new_generation(cluster, old):
    wait_until(lambda: len(now := generations(cluster)) == 1 and now != old, "a new generation to be served")


def await_active(feeder, active=True):
    wait_until(lambda: feeder.metric("freshet_feeder_active") == active, f"a feeder to be active: {active}")


def back_up(server, directory):
    server.stop()
    subprocess.run(["cp", "-a", server.data, directory], check=True)
    server.start()


def restore(server, directory):
    server.crash()
    shutil.rmtree(server.data)
    subprocess.run(["cp", "-a", directory, server.data], check=True)
    server.start()


@pytest.fixture
def fragile(make_postgres, make_cluster, database):
    """Makes a cluster with its primary, its searchdb or both on a server that the test may break."""

    def make(which, **settings):
        own = make_postgres(**settings).create_database()
        primary, searchdb = (own if which in (role, "both") else database for role in ("primary", "searchdb"))
        return make_cluster(ITEMS_CONFIG, ITEMS_SCHEMA, primary, searchdb).start()

    return make


def test_a_standby_takes_over_from_a_dead_feeder_and_from_a_frozen_one(make_cluster):
    cluster = make_cluster(ITEMS_CONFIG, ITEMS_SCHEMA).start()
    before = generations(cluster)
    first, second = cluster.feeders[0], cluster.start_feeder()
    with bidding(cluster):
        wait_until(lambda: "standing by" in second.log())
        first.kill()
        await_active(second)
        first.start()
        wait_until(lambda: "standing by" in first.log())
        second.freeze()
        await_active(first)
        cluster.sync()
        second.thaw()
        await_active(second, False)
    assert_prices_match(cluster)
    assert generations(cluster) == before


def test_a_scan_goes_on_where_a_killed_feeder_left_it_and_bids_pass_it(make_cluster):
    gated = """
        create function gate(id bigint) returns integer language plpgsql stable as
          $$ begin if id = 3000 then perform from barrier; end if; return 0; end $$;
        create table barrier ();
        insert into items select n, 'item', n from generate_series(21, 5000) n;
    """
    config = """
        [collections.items]
        source = "select id, price + gate(id) as price from items"
        key = "id"
        watch = [{ table = "items" }]
        fields.price = "integer"
    """
    cluster = make_cluster(config, ITEMS_SCHEMA + gated)
    cluster.ctl("init")
    with cluster.primary.connect(autocommit=False) as holder:
        holder.execute("lock table barrier")
        feeder = cluster.start_feeder()
        wait_until(lambda: "lock timeout" in feeder.log(), "the scan to reach the barrier")
        feeder.kill()
    scanned = cluster.primary.value("select scan_rows from freshet.capture_feeds")
    assert 0 < scanned < 3000
    cluster.primary.sql("update items set price = 0 where id in (1, 4000); delete from items where id = 2")
    feeder.start()
    cluster.start_node()
    assert cluster.node.search("items", after_xid=cluster.sync())["total"] == 4999
    assert list(documents(cluster, filter="price = 0")) == ["1", "4000"]
    assert feeder.metric("freshet_feeder_updates_total", kind="put") <= 5000 - scanned + 2


@pytest.mark.parametrize("which", ["primary", "both"])
def test_search_keeps_no_bid_that_a_crash_of_the_primary_loses(fragile, which):
    cluster = fragile(which, wal_writer_delay="10s", bgwriter_lru_maxpages=0)
    before = generations(cluster)
    for price in (111, 222):
        cluster.primary.sql(f"set local synchronous_commit = off; update items set price = {price} where id = 1")
        wait_until(lambda: cluster.node.ids("items", filter=f"price = {price}"), "the bid")
        cluster.primary.server.crash()
        cluster.primary.server.start()
        assert cluster.primary.value("select price from items where id = 1") == price
    # Transaction ids that the crash took back are handed out again.
    cluster.primary.sql("update items set price = 0 where id = 2")
    wait_until(lambda: assert_prices_match(cluster) is None)
    assert generations(cluster) == before


def test_writes_during_a_crash_of_the_search_db_arrive(fragile):
    cluster = fragile("searchdb")
    before = generations(cluster)
    with bidding(cluster):
        cluster.sync()
        cluster.searchdb.server.crash()
        await_active(cluster.feeders[0], False)
        assert cluster.ctl("status", check=False).returncode == 1
        cluster.searchdb.server.start()
    assert_prices_match(cluster)
    assert generations(cluster) == before


@pytest.mark.parametrize("which", ["primary", "searchdb"])
def test_a_restored_database_is_noticed_and_healed(fragile, tmp_path, which):
    cluster = fragile(which)
    server = getattr(cluster, which).server
    before = generations(cluster)
    back_up(server, tmp_path / "backup")
    cluster.primary.sql("update items set price = 0; delete from items where id = 1; insert into items values (99, '')")
    assert_prices_match(cluster)
    wait_until(lambda: cluster.primary.value("select count(*) = 0 from freshet.outbox"))
    restore(server, tmp_path / "backup")
    await_new_generation(cluster, before)
    wait_until(lambda: assert_prices_match(cluster) is None)
    assert ("99" in documents(cluster)) == (which == "searchdb")


def test_a_wiped_search_db_is_made_anew(make_cluster):
    cluster = make_cluster(ITEMS_CONFIG, ITEMS_SCHEMA).start()
    before = generations(cluster)
    cluster.feeders[0].stop()
    cluster.primary.sql("drop schema freshet_search cascade; delete from items where id = 1")
    cluster.feeders[0].start()
    await_active(cluster.feeders[0])
    await_new_generation(cluster, before)
    assert_prices_match(cluster)
    assert cluster.ctl("init", "--check").returncode == 0


def test_outbox_rows_that_came_in_a_dump_are_read(make_cluster):
    cluster = make_cluster(ITEMS_CONFIG, ITEMS_SCHEMA).start()
    cluster.feeders[0].stop()
    cluster.primary.sql("update items set price = 0 where id = 1; update freshet.outbox set xid = '9000000000'")
    cluster.feeders[0].start()
    assert values(cluster, "price")["1"] == 0


def test_a_primary_moved_by_pg_dump_goes_on(make_cluster, postgres, database):
    cluster = make_cluster(ITEMS_CONFIG, ITEMS_SCHEMA, searchdb=database).start()
    cluster.feeders[0].stop()
    cluster.primary.sql("update items set price = 0 where id = 1")
    dump = subprocess.run([postgres_program("pg_dump"), cluster.primary.url], capture_output=True, check=True)
    cluster.primary = postgres.create_database()
    psql = [postgres_program("psql"), "-q", "-v", "ON_ERROR_STOP=1", cluster.primary.url]
    subprocess.run(psql, input=dump.stdout, capture_output=True, check=True)
    cluster.env["FRESHET_PRIMARY_URL"] = cluster.primary.url
    cluster.start_feeder()
    cluster.primary.sql("update items set price = 0 where id = 2")
    assert_prices_match(cluster)


def test_a_second_cluster_on_the_same_outbox_is_refused(make_cluster, database):
    first = make_cluster(ITEMS_CONFIG, ITEMS_SCHEMA)
    first.ctl("init")
    second = make_cluster(ITEMS_CONFIG, primary=first.primary, searchdb=database)
    refused = second.ctl("init", check=False)
    assert refused.returncode == 2 and "--take-over" in refused.stderr
    assert second.start_feeder().wait() == 2 and "already feeds" in second.feeders[0].log()

    second.ctl("init", "--take-over")
    assert first.start_feeder().wait() == 2
    assert_prices_match(second.start())


def test_a_feeder_waits_for_init(make_cluster):
    cluster = make_cluster(ITEMS_CONFIG, ITEMS_SCHEMA)
    feeder = cluster.start_feeder()
    wait_until(lambda: "run `freshetctl init`" in feeder.log())
    cluster.ctl("init")
    cluster.start_node()
    assert_prices_match(cluster)


def test_a_connection_that_falls_into_a_black_hole_is_given_up(make_cluster):
    cluster = make_cluster(ITEMS_CONFIG, ITEMS_SCHEMA)
    server = cluster.primary.server
    cluster.env["FRESHET_PRIMARY_URL"] = server.url(cluster.primary.name, "owner", "127.0.0.1")
    cluster.start()
    ports = cluster.primary.sql(
        "select client_port::text from pg_stat_activity where datname = current_database() and client_port > 0"
    )
    table = f"hole{server.port}"
    rule = f"tcp sport {{ {', '.join(port for port, in ports)} }} tcp dport {server.port} drop"
    subprocess.run(
        ["nft", f"table ip {table} {{ chain in {{ type filter hook input priority 0; {rule}; }}; }}"], check=True
    )
    try:
        cluster.primary.sql("update items set price = 0 where id = 1")
        assert values(cluster, "price")["1"] == 0
        assert "waiting:" in cluster.feeders[0].log()
    finally:
        subprocess.run(["nft", "delete", "table", "ip", table], check=True)


@pytest.mark.parametrize("variable", ["FRESHET_PRIMARY_URL", "FRESHET_SEARCHDB_URL"])
def test_through_pgbouncer_each_program_works_or_asks_for_a_direct_connection(make_cluster, pgbouncer, variable):
    cluster = make_cluster(ITEMS_CONFIG, ITEMS_SCHEMA)
    cluster.ctl("init")
    cluster.env[variable] = f"host=127.0.0.1 port={pgbouncer} user=owner dbname={cluster.primary.name}"
    assert cluster.start_feeder().wait() == 2 and "direct connection" in cluster.feeders[0].log()
    assert len(generations(cluster)) == 1
    again = cluster.ctl("init", check=False)
    if variable == "FRESHET_PRIMARY_URL":
        assert again.returncode == 2 and "direct connection" in again.stderr
    else:
        assert again.returncode == 0
