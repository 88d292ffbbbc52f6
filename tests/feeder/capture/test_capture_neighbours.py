"""One large, slow or stuck thing must hold up nothing else."""

import os
import signal
from contextlib import contextmanager

import pytest
from localcluster import wait_until

from tests.support.capture import (
    ITEMS_CONFIG,
    ITEMS_SCHEMA,
    assert_prices_match,
    await_stall,
    repeating,
    status,
    values,
)
from tests.support.standby import as_superuser

# Reading a listing whose price is negative waits for as long as the test holds the gate shut. It sleeps, and takes no
# lock, since the feeder gives way to those.
GATE = """
create function pass(price integer) returns integer language plpgsql stable as $$
begin
  while price < 0 and exists (select from pg_locks where locktype = 'advisory' and objid = 7 and database =
                              (select oid from pg_database where datname = current_database())) loop
    perform pg_sleep(0.02);
  end loop;
  return price;
end $$;
create table sellers (id integer primary key, rebate integer not null default 0);
insert into sellers values (1), (2);
"""
PLAIN = "create table listings (id integer primary key, seller integer, price integer);"
PARTITIONED = """
create table listings (id integer primary key, seller integer, price integer) partition by hash (id);
create table all_listings partition of listings for values with (modulus 1, remainder 0);
"""
ROWS = """
insert into listings select n, case when n <= 10 then 2 else 1 end, 100 from generate_series(1, 6000) n;
create index on listings (seller);
analyze;
"""
CONFIG = (
    ITEMS_CONFIG
    + """
[collections.listings]
source = "select l.id, pass(l.price - s.rebate) as price from listings l join sellers s on s.id = l.seller"
key = "id"
watch = [{ table = "listings" }, { table = "sellers", affects = "select id from listings where seller = any($1)" }]
fields.price = "integer"
"""
)


@pytest.fixture
def market(make_cluster):
    return lambda table=PLAIN: make_cluster(CONFIG, ITEMS_SCHEMA + GATE + table + ROWS).start()


@contextmanager
def gate_shut(cluster):
    with cluster.primary.connect() as holder:
        holder.execute("select pg_advisory_lock(7)")
        yield


def price(cluster, id, xid, collection="listings"):
    return cluster.node.search(collection, filter=f"_id = {id}", after_xid=xid)["hits"][0]["doc"]["price"]


def is_late(cluster, **params):
    return cluster.node.get("/v1/collections/listings/search", timeout_ms=100, **params).status == 504


def total(cluster, filter, xid):
    return cluster.node.search("listings", filter=filter, limit=0, after_xid=xid)["total"]


@pytest.mark.parametrize("table", [PLAIN, PARTITIONED], ids=["statement triggers", "row triggers"])
def test_bids_pass_a_large_statement(market, table):
    cluster = market(table)
    with gate_shut(cluster):
        before = cluster.primary.write()
        cluster.node.search("listings", after_xid=before)
        large = cluster.primary.write("update listings set price = case when id > 3000 then -1 else 1 end")
        for amount in range(200, 205):
            for id in (1, 5999):
                bid = cluster.primary.write("update listings set price = %s where id = %s", [amount, id])
                assert price(cluster, id, bid) == amount
        assert price(cluster, 1, cluster.primary.write("update items set price = 9 where id = 1"), "items") == 9
        assert cluster.node.search("items", after="now", timeout_ms=30_000)["total"] == 20
        assert price(cluster, 1, before) == 204
        assert is_late(cluster, after_xid=large) and is_late(cluster, after="now")
        assert is_late(cluster, after_xid=cluster.primary.write())
    assert total(cluster, "price = -1", large) == 2999
    assert total(cluster, "price = 1", large) == 2999
    assert total(cluster, "price = 204", large) == 2
    wait_until(lambda: cluster.primary.value("select count(*) from freshet.outbox") == 0, "an empty outbox")


def test_a_large_statement_outlasts_its_feeder(market):
    cluster = market()
    with gate_shut(cluster):
        large = cluster.primary.write("update listings set price = case when id > 3000 then -1 else 1 end")
        assert price(cluster, 1, cluster.primary.write("update listings set price = 7 where id = 1")) == 7
        cluster.feeders[0].kill()
    cluster.feeders[0].start()
    assert total(cluster, "price = -1", large) == 3000


def test_a_transaction_waits_only_for_its_own_work(market):
    cluster = market()
    rename = "update sellers set rebate = rebate + 1000 where id = 1"
    with gate_shut(cluster):
        # One poll finds both sellers' changes.
        cluster.feeders[0].freeze()
        large = cluster.primary.write(rename)
        small = cluster.primary.write("update sellers set rebate = 1 where id = 2")
        cluster.feeders[0].thaw()
        assert price(cluster, 1, small) == 99
        with cluster.primary.connect() as connection, repeating(lambda: connection.execute(rename), 0.02):
            for amount in range(200, 220):
                bid = cluster.primary.write("update listings set price = %s where id = 2", [amount])
                assert price(cluster, 2, bid) == amount - 1
        assert is_late(cluster, after_xid=large)
    last = 100 - cluster.primary.value("select rebate from sellers where id = 1")
    assert total(cluster, f"price = {last}", cluster.primary.write()) == 5990


def test_a_large_change_ends_while_more_of_its_kind_keep_coming(market):
    cluster = market()
    rename = "update sellers set rebate = rebate - 1 where id = 1"
    first = cluster.primary.write(rename)
    with cluster.primary.connect() as connection, repeating(lambda: connection.execute(rename), 0.02):
        assert total(cluster, "price > 100", first) == 5990
        assert cluster.node.search("listings", after="now", timeout_ms=60_000, limit=0)["total"] == 6000


def test_a_slow_source_stalls_its_own_collection_alone(market):
    cluster = market()
    with gate_shut(cluster):
        slow = cluster.primary.write("update listings set price = -1 where id = 1")
        await_stall(cluster, "listings", "is slow")
        cluster.primary.sql("update listings set price = 5 where id = 2; update items set price = price + 1")
        assert_prices_match(cluster)
    assert price(cluster, 1, slow) == -1
    assert price(cluster, 2, cluster.primary.write()) == 5
    wait_until(
        lambda: cluster.primary.write("update listings set price = 6 where id = 2")
        and "read quickly again" in cluster.feeders[0].log(),
        "the collection to recover",
    )


BODIES_SCHEMA = """
create table notes (id integer primary key, size integer);
insert into notes select n, 1 from generate_series(1, 60) n;
"""
BODIES_CONFIG = (
    ITEMS_CONFIG
    + """
[collections.notes]
source = "select id, size, repeat('x', size) as body from notes"
key = "id"
watch = [{ table = "notes" }]
fields = { size = "integer", body = "keyword" }
"""
)


def start_without_audit(cluster):
    cluster.env["FRESHET_AUDIT_RATE"] = "0"
    return cluster.start()


def peak_memory(service):
    with open(f"/proc/{service.pid}/status") as lines:
        return next(int(line.split()[1]) << 10 for line in lines if line.startswith("VmHWM"))


def test_oversized_rows_are_measured_in_the_server_and_tried_ever_less_often(make_cluster):
    cluster = start_without_audit(make_cluster(BODIES_CONFIG, ITEMS_SCHEMA + BODIES_SCHEMA))
    before = peak_memory(cluster.feeders[0])
    cluster.primary.sql("update notes set size = 20e6 where id <= 8")
    assert len(values(cluster, "size", "notes")) == 52
    wait_until(lambda: len(status(cluster)["set_aside"]) == 8, "the rows to be listed")
    assert "the limit is" in status(cluster)["set_aside"][0]["problem"]
    assert peak_memory(cluster.feeders[0]) < before + 15e6

    # As if all had been bad for an hour, and all but the first were tried a minute ago.
    cluster.primary.sql(
        "update freshet.set_aside set since = now() - interval '1 hour',"
        " tried_at = now() - interval '1 minute' * case id when '1' then 6 else 1 end"
    )
    recent = "select array_agg(id) from freshet.set_aside where tried_at > now() - interval '1 minute'"
    assert wait_until(lambda: cluster.primary.value(recent), "a retry") == ["1"]


@pytest.mark.parametrize("scanned", [False, True], ids=["changed", "scanned"])
def test_rows_that_grow_large_are_read_a_few_at_a_time(make_cluster, scanned):
    cluster = make_cluster(BODIES_CONFIG, ITEMS_SCHEMA + BODIES_SCHEMA)
    cluster.env["FRESHET_AUDIT_RATE"] = "0"
    grow = "update notes set size = 8e6 where id > 20"
    cluster.ctl("init")
    if scanned:
        cluster.primary.sql(grow)
    feeder = cluster.start_feeder()
    logged = lambda: feeder.metric("freshet_feeder_updates_total")  # noqa: E731
    feeder.wait_ready("/healthz")
    if not scanned:
        wait_until(lambda: "notes: scanned" in feeder.log() and logged() == 80, "the scans")
        cluster.primary.sql(grow)
    wait_until(lambda: "notes: scanned" in feeder.log() and logged() == (80 if scanned else 120), "the rows", 300)
    assert peak_memory(feeder) < 320e6  # which is what the rows alone would take


def feeder_problems(cluster):
    return " ".join(feeder["status"]["problem"] or "" for feeder in status(cluster)["feeders"])


def test_a_feeder_whose_backend_is_frozen_says_so_and_gives_way(make_cluster):
    cluster = make_cluster(ITEMS_CONFIG, ITEMS_SCHEMA).start()
    cluster.feeders[0].stop()
    first = cluster.start_feeder("--timeout-ms", 4000)
    cluster.sync()
    polling = (
        "select pid from pg_stat_activity where datname = current_database() and query like '%pg_current_snapshot%'"
    )
    backend = wait_until(lambda: cluster.primary.sql(polling + " and application_name = 'freshet-feeder'"))[0][0]
    second = cluster.start_feeder()
    wait_until(lambda: "standing by" in second.log())
    os.kill(backend, signal.SIGSTOP)
    try:
        wait_until(lambda: f"its backend {backend}" in feeder_problems(cluster), "the cause in status")
        wait_until(lambda: "did not answer" in first.log(), "the feeder to give up")
        cluster.primary.sql("update items set price = price + 1")
        assert_prices_match(cluster)
    finally:
        os.kill(backend, signal.SIGCONT)


def test_an_absent_synchronous_standby_is_named_and_leaves_no_backends_behind(make_postgres, make_cluster, database):
    primary = make_postgres().create_database()
    cluster = make_cluster(ITEMS_CONFIG, ITEMS_SCHEMA, primary, database).start()
    cluster.feeders[0].stop()
    feeder = cluster.start_feeder("--timeout-ms", 1000)
    cluster.sync()
    as_superuser(primary, "alter system set synchronous_standby_names = 'absent'")
    as_superuser(primary, "select pg_reload_conf()")
    with primary.connect() as writer:
        writer.execute("set synchronous_commit = local")
        with repeating(lambda: writer.execute("update items set price = price + 1"), 0.05):
            wait_until(lambda: "synchronous standby" in feeder_problems(cluster), "the cause in status")
            wait_until(lambda: feeder.log().count("feeding, in epoch") >= 4, "several tries")
    assert primary.value("select count(*) from pg_stat_activity where wait_event = 'SyncRep'") <= 2
    as_superuser(primary, "alter system reset synchronous_standby_names")
    as_superuser(primary, "select pg_reload_conf()")
    assert_prices_match(cluster)
    wait_until(lambda: not feeder_problems(cluster).strip(), "the problem to go")
