"""What `source` reads can change under a running cluster, and a hand-written rule can be wrong."""

import pytest

from tests.support.capture import await_stall, documents, repeating, values

SCHEMA = """
create table p (id integer primary key, title text, note text);
create table v (id integer primary key, p_id integer references p, price integer, cost integer);
create index on v (p_id);
create table rates (usd integer);
insert into p values (1, 'lamp'), (2, 'vase');
insert into v values (7, 1, 10, 5), (8, 2, 20, 6);
insert into rates values (2);
create view shown as select id, 0 as price from p;
"""
LOWEST = "select id, (select min({}) from v where p_id = p.id) as price from p"


def config(source, watch=""):
    return f'[collections.items]\nsource = "{source}"\nkey = "id"\nwatch = [{watch}]\nfields.price = "integer"\n'


def scans(cluster):
    return cluster.feeders[0].log().count("will be scanned again")


@pytest.mark.parametrize("watch", ["", '{table = "p"}'])
def test_what_a_replaced_view_reads_is_watched_and_needs_no_reindex(make_cluster, watch):
    cluster = make_cluster(config("select * from shown", watch), SCHEMA).start()
    for column, expected in (("price", {"1": 11, "2": 21}), ("cost", {"1": 6, "2": 7})):
        with cluster.primary.connect(autocommit=False) as obstacle:
            obstacle.execute("lock table v in share mode")  # which keeps the feeder from making the triggers
            cluster.primary.sql(f"create or replace view shown as {LOWEST.format(column)}")
            await_stall(cluster, "items", "public.v")
            due = cluster.ctl("init", "--check", check=False).stdout
            assert due.startswith("due: install triggers on public.v\n")
        documents(cluster)
        assert cluster.ctl("init").stdout.endswith("The databases match the config.\n")
        cluster.primary.sql(f"update v set {column} = {column} + 1")
        assert values(cluster, "price") == expected


def test_a_wrong_hand_written_rule_is_named_and_loses_no_change(make_cluster):
    cluster = make_cluster(config(LOWEST.format("price"), '{table = "p"}, {table = "v"}'), SCHEMA)
    assert "the watch of public.v is wrong" in cluster.ctl("init").stderr
    checked = cluster.ctl("init", "--check", check=False)
    assert checked.returncode == 1 and "the watch of public.v is wrong" in checked.stdout
    cluster.start()
    cluster.primary.sql("update v set price = 1 where id = 7")
    assert values(cluster, "price") == {"1": 1, "2": 20}


def test_a_new_column_or_index_changes_no_rule(make_cluster):
    cluster = make_cluster(
        config("select p.id, x.* from p join (select v.price, v.p_id from (table v) v) x on p_id = id"), SCHEMA
    )
    cluster.start()
    cluster.primary.sql("alter table v add colour text; create unique index on v (p_id); update v set price = 3")
    assert values(cluster, "price") == {"1": 3, "2": 3}
    cluster.ctl("init", "--check")
    assert scans(cluster) == 0


def test_a_new_column_arrives_where_whole_rows_are_read(make_cluster):
    source = "select id, 0 as price, (select jsonb_agg(v order by id) from v where p_id = p.id) as variants from p"
    cluster = make_cluster(config(source) + 'fields.variants = "json"', SCHEMA).start()
    cluster.primary.sql("alter table v add colour text default 'red'")
    assert [variant.get("colour") for variant in values(cluster, "variants")["1"]] == ["red"]


def test_a_function_s_table_and_its_replacement_arrive(make_cluster):
    function = "create or replace function rate() returns integer language plpgsql stable as 'begin return {}; end';"
    cluster = make_cluster(
        config("select id, rate() as price from p"), SCHEMA + function.format("(table rates)")
    ).start()
    cluster.primary.sql("update rates set usd = 3")
    assert values(cluster, "price") == {"1": 3, "2": 3}
    cluster.primary.sql(function.format("(select usd * 2 from rates)"))
    assert values(cluster, "price") == {"1": 6, "2": 6}


def test_a_table_that_falls_back_rescans_only_for_the_columns_that_are_read(make_cluster):
    cluster = make_cluster(config("select id, (select min(price) from v) as price from p"), SCHEMA).start()
    cluster.primary.sql("update v set cost = 0; update v set price = price; delete from v where false")
    assert values(cluster, "price") == {"1": 10, "2": 10} and scans(cluster) == 0
    cluster.primary.sql("delete from v where id = 7")
    assert values(cluster, "price") == {"1": 20, "2": 20}


def test_writes_are_read_although_a_table_that_falls_back_changes_during_every_scan(make_cluster):
    source = "select id, (select max(usd) + length(pg_sleep(0.05)::text) from rates) as price from p"
    cluster = make_cluster(config(source), SCHEMA).start()
    with cluster.primary.connect() as writer, repeating(lambda: writer.execute("update rates set usd = usd + 1")):
        for _ in range(3):
            xid, usd = cluster.primary.sql(
                "update rates set usd = usd + 1000 returning pg_current_xact_id()::text, usd"
            )[0]
            for wait in ({"after_xid": xid}, {"after": "now"}):
                hits = cluster.node.search("items", timeout_ms=10_000, **wait)["hits"]
                assert len(hits) == 2 and all(hit["doc"]["price"] >= usd for hit in hits)


def test_a_concurrent_refresh_of_a_materialized_view_arrives(make_cluster):
    view = f"create materialized view lowest as {LOWEST.format('price')}; create unique index on lowest (id)"
    cluster = make_cluster(config("select * from lowest"), SCHEMA + view).start()
    cluster.primary.sql("update v set price = 1; refresh materialized view concurrently lowest")
    assert values(cluster, "price") == {"1": 1, "2": 1}


def test_a_foreign_table_is_refused(make_cluster):
    cluster = make_cluster(config("select id, (select min(usd) from remote) as price from p"), SCHEMA)
    with cluster.primary.connect(user="postgres") as admin:
        admin.execute(
            "create extension file_fdw; create server files foreign data wrapper file_fdw;"
            "create foreign table remote (usd integer) server files options (filename '/dev/null');"
            "grant select on remote to owner"
        )
    refused = cluster.ctl("init", check=False)
    assert refused.returncode == 2 and "foreign table public.remote" in refused.stderr


def test_a_role_that_may_not_make_temporary_tables_can_derive(make_cluster):
    cluster = make_cluster(config(LOWEST.format("price")), SCHEMA)
    cluster.primary.sql(f"revoke temporary on database {cluster.primary.name} from public, owner")
    cluster.start()
    cluster.primary.sql("update v set p_id = 2")
    assert values(cluster, "price") == {"1": None, "2": 10}
    assert cluster.primary.sql("select from pg_class where relname = 'freshet_analysis'") == []


def test_a_change_is_not_lost_on_a_feeder_that_cannot_derive_its_rules_at_first(make_cluster):
    cluster = make_cluster(config(LOWEST.format("price")), SCHEMA).start()
    cluster.feeders[0].stop()
    cluster.primary.sql("update v set price = 1")
    with cluster.primary.connect(autocommit=False) as migration:
        migration.execute("lock table v")
        cluster.feeders[0].start()
        await_stall(cluster, "items", "lock timeout")
    assert values(cluster, "price") == {"1": 1, "2": 1}


def test_a_key_is_erased_as_the_index_spells_it(make_cluster):
    schema = """
        create table p (id numeric primary key); create table v (p_id numeric, price integer);
        insert into p values (1.0); insert into v values (1.00, 5);
    """
    cluster = make_cluster(config("select id, price from p join v on p_id = id"), schema).start()
    assert values(cluster, "price") == {"1.0": 5}
    cluster.primary.sql("delete from v")
    assert documents(cluster) == {}


def test_a_virtual_generated_column_is_watched_by_its_inputs(make_cluster, postgres):
    if postgres.version < 18:
        pytest.skip("needs PostgreSQL 18")
    schema = SCHEMA + "alter table v add margin integer generated always as (price - cost) virtual"
    cluster = make_cluster(config(LOWEST.format("margin")), schema).start()
    cluster.primary.sql("update v set cost = 0")
    assert values(cluster, "price") == {"1": 10, "2": 20}
