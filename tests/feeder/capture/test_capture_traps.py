"""The ways in which a trigger and an outbox can miss a change, or hurt the application."""

import time

import psycopg
import pytest
from localcluster import wait_until

from tests.support.capture import (
    ITEMS_CONFIG,
    ITEMS_SCHEMA,
    assert_prices_match,
    await_stall,
    bidding,
    documents,
    repeating,
    status,
    values,
)

# Each test spoils a table of its own, beside `items`, which must go on as if nothing had happened.
PLAIN = "rewritten secured renamed replicated swapped retyped disabled locked parent".split()
SCHEMA = (
    ITEMS_SCHEMA
    + "".join(
        f"create table {table} (id integer primary key, price integer); insert into {table} values (1, 10), (2, 20);"
        for table in PLAIN
    )
    + """
create table child () inherits (parent);
create table parted (id integer primary key, price integer) partition by range (id);
create table low partition of parted for values from (0) to (100);
create table high partition of parted for values from (100) to (200);
insert into parted values (1, 10), (101, 20);
create table shares (id integer primary key, amount integer, parts integer);
insert into shares select n, 60, case n when 7 then 0 else 2 end from generate_series(1, 200) n;
create type mood as enum ('new', 'used');
create table labelled (id integer primary key, mood mood);
insert into labelled values (1, 'new');
"""
)
CONFIG = (
    ITEMS_CONFIG
    + "".join(f'[collections.{name}]\ntable = "{name}"\nfields.price = "integer"\n' for name in [*PLAIN, "parted"])
    + """
[collections.shares]
source = "select id, amount / parts as price from shares"
key = "id"
watch = [{ table = "shares" }]
fields.price = "integer"

[collections.labelled]
table = "labelled"
fields.mood = "keyword"
"""
)


@pytest.fixture(scope="module")
def cluster(make_module_cluster):
    cluster = make_module_cluster(CONFIG, SCHEMA)
    # The feeder must not inherit a default under which readback goes wrong.
    cluster.primary.sql(f"alter database {cluster.primary.name} set default_transaction_isolation = 'repeatable read'")
    return cluster.start()


def assert_others_go_on(cluster):
    cluster.primary.sql("update items set price = price + 1")
    assert_prices_match(cluster)


def test_an_outbox_that_was_analysed_while_empty_is_still_read_by_index(make_cluster):
    cluster = make_cluster(ITEMS_CONFIG, ITEMS_SCHEMA)
    cluster.ctl("init")
    cluster.primary.sql("vacuum analyze freshet.outbox")
    scans = "select seq_scan, idx_scan from pg_stat_user_tables where relid = 'freshet.outbox'::regclass"
    cluster.primary.close()  # which reports its counts
    cluster.start_feeder()
    with bidding(cluster):
        wait_until(lambda: cluster.primary.sql(scans)[0][1] > 200, "many polls")
    # Building the index was one.
    assert cluster.primary.sql(scans)[0][0] <= 1


def test_a_rewrite_during_readback_erases_nothing(cluster):
    erased = cluster.feeders[0].metric("freshet_feeder_updates_total", kind="erase")
    waiting = "select count(*) from pg_locks where relation = 'rewritten'::regclass and not granted"
    with cluster.primary.connect(autocommit=False) as migration:
        cluster.feeders[0].freeze()
        cluster.primary.sql("update rewritten set price = price + 1")
        try:
            migration.execute("set lock_timeout = '1s'; alter table rewritten add noise float8 default random()")
        finally:
            cluster.feeders[0].thaw()
        wait_until(lambda: cluster.primary.value(waiting), "the readback to wait for the rewrite")
    assert values(cluster, "price", "rewritten") == {"1": 11, "2": 21}
    assert cluster.feeders[0].metric("freshet_feeder_updates_total", kind="erase") == erased


def test_a_table_that_stays_locked_holds_up_no_other(cluster):
    cluster.primary.sql("update locked set price = 11 where id = 1")
    with cluster.primary.connect(autocommit=False) as migration:
        migration.execute("lock table locked")
        cluster.primary.sql("alter table items add colour text")  # has every collection inspected
        await_stall(cluster, "locked", "lock timeout")
        assert_others_go_on(cluster)
    assert_prices_match(cluster, "locked")


def test_row_level_security_is_reported_and_not_taken_for_deletion(cluster):
    cluster.primary.sql(
        "update secured set price = 11; alter table secured enable row level security, force row level security"
    )
    await_stall(cluster, "secured", "row-level security")
    assert cluster.node.ids("secured") == ["1", "2"]
    assert_others_go_on(cluster)
    cluster.primary.sql("alter table secured no force row level security")
    assert values(cluster, "price", "secured") == {"1": 11, "2": 11}


def test_a_renamed_key_column_fails_no_write_and_loses_none(cluster):
    cluster.primary.sql("alter table renamed rename id to number")
    for write in (
        "update renamed set price = 11",
        "insert into renamed values (3, 30)",
        "delete from renamed where number = 1",
    ):
        cluster.primary.sql(write)
    await_stall(cluster, "renamed", 'no column "id"')
    assert_others_go_on(cluster)
    cluster.primary.sql("alter table renamed rename number to id")
    assert values(cluster, "price", "renamed") == {"2": 11, "3": 30}


def test_the_trigger_uses_no_subtransaction_id(cluster):
    with cluster.primary.connect(autocommit=False) as connection:
        for _ in range(3):
            connection.execute("update items set price = price + 1 where id = 1")
        writers = "select xmin = xid(pg_current_xact_id()) from freshet.outbox where xid = pg_current_xact_id()"
        assert connection.execute(writers).fetchall() == [(True,)] * 3


def test_writes_under_the_replica_role_arrive(cluster):
    with cluster.primary.connect(user="postgres") as connection:
        connection.execute("set session_replication_role = replica")
        connection.execute("update replicated set id = 3 where id = 1; insert into replicated values (4, 40)")
        assert values(cluster, "price", "replicated") == {"2": 20, "3": 10, "4": 40}
        connection.execute("truncate replicated")
        assert documents(cluster, "replicated") == {}


def test_writes_by_logical_replication_arrive(make_postgres, make_cluster):
    origin = make_postgres(wal_level="logical").create_database()
    origin.sql(ITEMS_SCHEMA + "create publication shop for table items")
    cluster = make_cluster(ITEMS_CONFIG, ITEMS_SCHEMA + "truncate items").start()
    with cluster.primary.connect(user="postgres") as admin:
        admin.execute(f"create subscription shop connection '{origin.server.url(origin.name)}' publication shop")
        try:
            wait_until(lambda: len(documents(cluster)) == 20, "the first copy")
            origin.sql("update items set price = 0 where id = 1; delete from items where id > 2")
            wait_until(lambda: values(cluster, "price") == {"1": 0, "2": 2}, "the changes")
        finally:
            admin.execute("drop subscription shop")


def test_partitions_are_followed_as_they_are_written_attached_and_detached(cluster):
    for change in (
        "update low set price = 11; insert into high values (102, 30)",
        "update parted set id = 150 where id = 1",
        "create table later partition of parted for values from (200) to (300); insert into later values (201, 40)",
        "alter table parted detach partition high",
        "update high set price = 0; alter table parted attach partition high for values from (100) to (200)",
        "truncate later",
        "drop table high",
    ):
        cluster.primary.sql(change)
        assert_prices_match(cluster, "parted")


def test_a_write_to_an_inheriting_table_arrives(cluster):
    for change in ("insert into child values (3, 30)", "update parent set price = price + 1", "truncate child"):
        cluster.primary.sql(change)
        assert_prices_match(cluster, "parent")


def test_a_swapped_table_is_given_triggers_by_the_feeder(cluster):
    cluster.primary.sql(
        """
        create table fresh (like swapped including all);
        insert into fresh values (2, 22), (3, 33);
        alter table swapped rename to old;
        alter table fresh rename to swapped;
        """
    )
    cluster.primary.sql("update swapped set price = 34 where id = 3")
    assert values(cluster, "price", "swapped") == {"2": 22, "3": 34}
    cluster.primary.sql("drop table swapped; create table swapped (id integer primary key, price integer)")
    for id in (4, 5):
        cluster.primary.sql("insert into swapped values (%s, 1)", [id])
        assert_prices_match(cluster, "swapped")


def test_alter_using_arrives(cluster):
    cluster.primary.sql("alter table retyped alter price type bigint using price * 100")
    assert values(cluster, "price", "retyped") == {"1": 1000, "2": 2000}


def test_a_renamed_enum_label_arrives(cluster):
    cluster.primary.sql("alter type mood rename value 'new' to 'mint'")
    assert values(cluster, "mood", "labelled") == {"1": "mint"}


def test_a_write_under_disabled_triggers_arrives(cluster):
    with cluster.primary.connect(autocommit=False) as connection:
        triggers = connection.execute(
            "select tgname from pg_trigger where tgrelid = 'disabled'::regclass and tgname like '%update'"
        ).fetchone()
        connection.execute(f"alter table disabled disable trigger {triggers[0]}")
        connection.execute(f"update disabled set price = 0; alter table disabled enable trigger {triggers[0]}")
    assert values(cluster, "price", "disabled") == {"1": 0, "2": 0}

    # What bulk loads do. It leaves the triggers in the default mode, which is not that of all of ours.
    cluster.primary.sql("alter table disabled disable trigger user; update disabled set price = 1")
    await_stall(cluster, "disabled", "enable it")
    cluster.primary.sql("update disabled set price = 2; alter table disabled enable trigger user")
    assert_prices_match(cluster, "disabled")
    assert cluster.ctl("init", "--check", check=False).returncode == 0


def test_a_bad_row_is_set_aside_and_holds_up_no_other(cluster):
    def set_aside():
        return {row["id"]: row["problem"] for row in status(cluster)["set_aside"]}

    assert len(documents(cluster, "shares")) == 199
    cluster.primary.sql("update shares set parts = case id when 7 then 0 when 9 then 0 else 3 end")
    assert values(cluster, "price", "shares") == {str(n): 20 for n in range(1, 201) if n not in (7, 9)}
    wait_until(lambda: set_aside().keys() == {"7", "9"}, "both to be listed")
    assert "division by zero" in set_aside()["9"]

    cluster.feeders[0].kill()
    cluster.primary.sql("update shares set parts = 6 where id = 7; delete from shares where id = 9")
    cluster.feeders[0].start()
    assert values(cluster, "price", "shares")["7"] == 10
    wait_until(lambda: not set_aside(), "both to be released")


def test_init_that_waits_for_a_transaction_lets_writers_pass(make_cluster):
    cluster = make_cluster(ITEMS_CONFIG, ITEMS_SCHEMA)
    with cluster.primary.connect(autocommit=False) as idle, cluster.primary.connect() as writer:
        idle.execute("update items set price = 0 where id = 20")
        # The transaction outlasts init, so a writer that queued behind a patient init would fail.
        writer.execute("set lock_timeout = '2500ms'")
        with repeating(lambda: writer.execute("update items set price = price + 1 where id = 1")):
            refused = cluster.ctl("init", "--lock-wait", 3, check=False)
    assert refused.returncode == 1 and "open transaction" in refused.stderr
    assert_prices_match(cluster.start())


def test_an_application_needs_no_rights_on_the_outbox_and_cannot_steer_the_trigger(cluster):
    role = f"application_{time.monotonic_ns()}"
    with cluster.primary.connect(user="postgres") as admin:
        admin.execute(f"create role {role} login; grant select, update on items to {role}")
        admin.execute(f"create schema own authorization {role}")
    with cluster.primary.connect(user=role) as application:
        application.execute("create function own.cardinality(text[]) returns integer language sql as 'select 0'")
        application.execute("set search_path = own, pg_catalog, public")
        application.execute("update items set price = 777 where id = 5")
        with pytest.raises(psycopg.errors.InsufficientPrivilege):
            application.execute("select from freshet.outbox")
        function = cluster.primary.value("select tgfoid::regproc::text from pg_trigger where tgname like 'freshet%row'")
        application.execute("create table own.items (id bigint)")
        with pytest.raises(psycopg.errors.InsufficientPrivilege):
            application.execute(
                f"create trigger t after insert on own.items for each row execute function {function}()"
            )
    assert values(cluster, "price")["5"] == 777


def test_status_reports_the_outbox_of_a_stopped_feeder(cluster):
    wait_until(lambda: status(cluster)["outbox"]["rows"] == 0, "an empty outbox")
    cluster.feeders[0].stop()
    for id in range(1, 8):
        cluster.primary.sql("update items set price = 0 where id = %s", [id])
    assert status(cluster)["outbox"]["rows"] == 7
    assert "outbox: 7 rows" in cluster.ctl("status").stdout
    cluster.feeders[0].start()
    wait_until(lambda: status(cluster)["outbox"]["rows"] == 0, "the outbox to drain")
    assert_prices_match(cluster)
