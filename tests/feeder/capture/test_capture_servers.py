"""Primaries that are out of the ordinary: other encodings, virtual columns, few rights, and a replica for scans."""

import pytest
from localcluster import wait_until
from localcluster.postgres import Database

from tests.support.capture import (
    ITEMS_CONFIG,
    ITEMS_SCHEMA,
    assert_prices_match,
    await_stall,
    bidding,
    status,
    values,
)
from tests.support.standby import as_superuser, await_replay, make_standby

CODES_SCHEMA = """
create table makers (code text primary key, rebate integer);
create table parts (code text primary key, maker text, price integer);
create function bad(prefix text) returns text language sql immutable
  as $$ select prefix || convert_from('\\x81', getdatabaseencoding()) $$;
insert into makers values ('good', 0), (bad('m'), 0);
insert into parts select 'p' || n, 'good', n from generate_series(1, 200) n;
insert into parts values (bad('p1'), 'good', 1), ('odd', bad('m'), 10);
"""
CODES_CONFIG = """
[collections.parts]
source = "select p.code, p.price - m.rebate as price from parts p join makers m on m.code = p.maker"
key = "code"
watch = [{ table = "parts" }, { table = "makers", affects = "select code from parts where maker = any($1)" }]
fields.price = "integer"
"""


@pytest.mark.parametrize("encoding", ["SQL_ASCII", "WIN1252"])
def test_a_key_that_has_no_utf8_form_is_set_aside(make_cluster, postgres, database, encoding):
    name = f"{database.name}_{encoding.lower()}"
    as_superuser(database, f"create database {name} owner owner template template0 locale 'C' encoding '{encoding}'")
    primary = Database(postgres, name)
    cluster = make_cluster(CODES_CONFIG, CODES_SCHEMA, primary, database)
    cluster.start()

    def set_aside():
        return {row["id"] for row in status(cluster)["set_aside"]}

    assert len(values(cluster, "price", "parts")) == 201
    wait_until(lambda: set_aside() == {r"not UTF-8: p1\201"}, "the row to be listed")
    primary.sql("insert into parts values (bad('q'), 'good', 1), ('q', 'good', 5); update makers set rebate = 1")
    prices = values(cluster, "price", "parts")
    assert (len(prices), prices["q"], prices["odd"]) == (202, 4, 9)
    wait_until(lambda: len(set_aside()) == 2, "both to be listed")
    primary.sql("update parts set code = 'mended' where code = bad('q'); delete from parts where code = bad('p1')")
    assert values(cluster, "price", "parts")["mended"] == 0
    wait_until(lambda: not set_aside(), "both to be released")
    cluster.stop()
    cluster.ctl("uninstall")
    assert primary.value("select count(*) from pg_namespace where nspname = 'freshet'") == 0


VIRTUAL_SCHEMA = """
create table lots (id integer primary key, net integer, price integer generated always as (net * 2) virtual,
                   number integer generated always as (id + 100) virtual);
insert into lots select n, n from generate_series(1, 20) n;
"""
VIRTUAL_CONFIG = """
[collections.by_id]
source = "select id, price from lots"
key = "id"
watch = [{ table = "lots", columns = ["price"] }]
fields.price = "integer"

[collections.by_number]
source = "select number, price from lots"
key = "number"
watch = [{ table = "lots", key = "number" }]
fields.price = "integer"

[collections.derived]
source = "select id, price from lots where price > 0"
key = "id"
fields.price = "integer"
"""


@pytest.mark.parametrize("role", ["origin", "replica"])
def test_virtual_columns_are_followed_through_set_expression(make_cluster, postgres, role):
    if postgres.version < 18:
        pytest.skip("virtual columns came with PostgreSQL 18")
    cluster = make_cluster(VIRTUAL_CONFIG, VIRTUAL_SCHEMA).start()

    def assert_all_match():
        for collection, key in (("by_id", "id"), ("by_number", "number"), ("derived", "id")):
            assert values(cluster, "price", collection) == dict(
                cluster.primary.sql(f"select {key}::text, price from lots")
            )

    def assert_writes_need_no_scan():
        scans = cluster.feeders[0].log().count("scanned again")
        with cluster.primary.connect(user="postgres") as writer:
            writer.execute(f"set session_replication_role = {role}")
            writer.execute("update lots set net = net + 1 where id % 2 = 0")
            writer.execute("update lots set id = id + 50 where id = (select min(id) from lots)")
            writer.execute("delete from lots where id = (select min(id) from lots)")
            writer.execute("insert into lots select max(id) + 1, 3 from lots")
        assert_all_match()
        assert cluster.feeders[0].log().count("scanned again") == scans

    assert_writes_need_no_scan()
    for change in ("price set expression as (net * 3 + id)", "number set expression as (id + 1000)"):
        cluster.primary.sql(f"alter table lots alter {change}")
        assert_all_match()
        assert_writes_need_no_scan()


def test_a_primary_that_refuses_its_wal_position_is_followed(make_cluster, database):
    as_superuser(database, "revoke execute on function pg_current_wal_flush_lsn, pg_current_wal_insert_lsn from public")
    cluster = make_cluster(ITEMS_CONFIG, ITEMS_SCHEMA, database).start()
    cluster.primary.sql("update items set price = price + 1")
    assert_prices_match(cluster)
    assert "does not tell its WAL position" in cluster.feeders[0].log()


def test_a_feeder_that_may_not_mend_a_trigger_says_why(make_cluster):
    cluster = make_cluster(ITEMS_CONFIG, ITEMS_SCHEMA).start()
    trigger = cluster.primary.value("select tgname from pg_trigger where tgname like 'freshet%update'")
    as_superuser(
        cluster.primary,
        f"alter table items owner to postgres; grant select, update on items to owner; drop trigger {trigger} on items",
    )
    cluster.primary.sql("update items set price = price + 1")
    await_stall(cluster, "items", "the feeder cannot mend it")
    as_superuser(cluster.primary, "alter table items owner to owner")
    assert_prices_match(cluster)


def test_scans_read_the_replica_and_wait_for_it(make_postgres, make_cluster):
    primary = make_postgres().create_database()
    config = """
        [collections.items]
        source = "select id, price, pg_is_in_recovery() as from_replica from items"
        key = "id"
        watch = [{ table = "items" }]
        fields = { price = "integer", from_replica = "boolean" }
    """
    cluster = make_cluster(
        config, ITEMS_SCHEMA + "insert into items select n, '', n from generate_series(21, 900) n", primary
    )
    replica = make_standby(primary, make_postgres())
    cluster.env |= {"FRESHET_SCAN_URL": replica.url, "FRESHET_AUDIT_RATE": "0"}
    cluster.start()
    assert set(values(cluster, "from_replica").values()) == {True}

    await_replay(primary, replica)
    as_superuser(replica, "select pg_wal_replay_pause()")
    with bidding(cluster):
        primary.sql("delete from items where id > 800; alter table items alter price type bigint using price + 5000")
        await_stall(cluster, "items", "behind the primary")
        primary.sql("update items set price = -1 where id = 500")
        wait_until(lambda: cluster.node.ids("items", filter="price = -1") == ["500"], "a bid to pass the scan")
        as_superuser(replica, "select pg_wal_replay_resume()")
        cluster.sync()
    assert_prices_match(cluster)


def test_the_role_s_transaction_timeout_ends_no_read(make_cluster, postgres):
    if postgres.version < 17:
        pytest.skip("transaction_timeout came with PostgreSQL 17")
    source = "select id, price + length(pg_sleep(1.2)::text) as price from items where id = 1"
    cluster = make_cluster(
        f'[collections.items]\nsource = "{source}"\nkey = "id"\nfields.price = "integer"', ITEMS_SCHEMA
    )
    cluster.primary.sql(f"alter role owner in database {cluster.primary.name} set transaction_timeout = '1s'")
    assert values(cluster.start(timeout=30), "price") == {"1": 1}
