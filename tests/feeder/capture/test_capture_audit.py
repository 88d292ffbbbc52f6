"""The feeder's rolling audit."""

import time

import pytest
from localcluster import wait_until

from tests.support.capture import ITEMS_CONFIG, ITEMS_SCHEMA, bidding, repeating, status, values
from tests.support.embedder import Embedder

SCHEMA = ITEMS_SCHEMA + "insert into items select n, 'item', n from generate_series(21, 1500) n;"
UNSEEN = "; delete from freshet.outbox where xid = pg_current_xact_id()"


def audited(make_cluster, config=ITEMS_CONFIG, schema=SCHEMA, rate=100_000, replicas=1, **settings):
    cluster = make_cluster(config, schema, **settings)
    cluster.env["FRESHET_AUDIT_RATE"] = str(rate)
    return cluster.start(replicas)


def await_passes(cluster, count):
    def passes():
        return cluster.feeders[0].metric("freshet_feeder_audit_passes_total")

    goal = wait_until(lambda: passes() + count)
    wait_until(lambda: passes() >= goal, "the audit's passes", 120)


def audit_of(cluster):
    """What the active feeder says of its first collection."""
    audits = [feeder["status"].get("audit", {}) for feeder in status(cluster)["feeders"] if feeder["alive"]]
    collections = [collection for audit in audits for collection in audit.get("collections", [])]
    assert collections
    return collections[0]


def test_it_raises_no_false_alarm_under_writes_and_repairs_each_kind_of_drift(make_cluster):
    cluster = audited(make_cluster, replicas=2, columns=2)
    churn = """
        update items set title = case title when 'on' then 'off' else 'on' end where id between 30 and 60;
        with gone as (delete from items where id = 70 returning id)
        insert into items select 70, 'item', 1 where not exists (select from gone);
    """
    with cluster.primary.connect() as writer, repeating(lambda: writer.execute(churn)), bidding(cluster):
        await_passes(cluster, 3)
        assert cluster.feeders[0].metric("freshet_feeder_drift_total") == 0
        cluster.primary.sql(
            "update items set price = -1 where id = 101; delete from items where id = 1402;"
            "insert into items values (9000, 'new', 1)" + UNSEEN
        )
        await_passes(cluster, 2)
    assert values(cluster, "price", filter="_id IN (101, 1402, 9000)") == {"101": -1, "9000": 1}
    assert cluster.feeders[0].metric("freshet_feeder_drift_total", collection="items") == 3
    wait_until(lambda: audit_of(cluster)["drifted"] == 3)
    found = {example["id"]: example["what"] for example in audit_of(cluster)["examples"]}
    assert found == {"101": "differs in price", "1402": "should not be there", "9000": "is missing"}
    cluster.ctl("verify", "--strict")


def test_it_catches_what_capture_cannot_see_under_text_keys_of_another_order(make_cluster):
    schema = """
        create type size as enum ('small', 'medium', 'large');
        create table items (size size, code text, price int, primary key (size, code));
        insert into items
        select size, md5(n::text), n from unnest(enum_range(null::size)) size, generate_series(1, 200) n;
        create function on_sale(price int) returns boolean language plpgsql as 'begin return price <= 100; end';
    """
    config = """
        [collections.items]
        source = "select * from items where on_sale(price)"
        key = ["size", "code"]
        watch = [{table = "items"}]
        fields.price = "integer"
    """
    cluster = audited(make_cluster, config, schema)
    cluster.primary.sql(
        "create or replace function on_sale(price int) returns boolean language plpgsql "
        "as 'begin return price > 50; end'"
    )
    await_passes(cluster, 2)
    assert sorted(values(cluster, "price").values()) == sorted(3 * list(range(51, 201)))


@pytest.mark.parametrize("order, drifted", [("", 0), ("order by place", 1)])
def test_another_order_of_a_list_is_drift_only_where_source_orders_it(make_cluster, order, drifted):
    schema = """
        create table items (id int primary key);
        create table tags (item int, name text, place int);
        insert into items values (1);
        insert into tags values (1, 'old', 1), (1, 'rare', 2);
    """
    config = f"""
        [collections.items]
        source = '''select id, array(select name from tags where item = id {order}) as tags,
                    (select string_agg(name, ', ' {order}) from tags where item = id) as words from items'''
        key = "id"
        fields = {{ tags = "keyword", words = "text" }}
    """
    cluster = audited(make_cluster, config, schema)
    cluster.primary.sql("update tags set place = 3 where name = 'old'" + UNSEEN)
    await_passes(cluster, 2)
    assert cluster.feeders[0].metric("freshet_feeder_drift_total") == drifted
    cluster.ctl("verify")
    cluster.primary.sql("update tags set name = 'new' where name = 'old'" + UNSEEN)
    await_passes(cluster, 2)
    assert cluster.feeders[0].metric("freshet_feeder_drift_total") == drifted + 1


def test_a_document_that_waits_for_its_embedding_has_not_drifted(make_cluster):
    with Embedder() as embedder:
        config = ITEMS_CONFIG.replace(
            "}", ', v = { type = "vector", dimensions = 4, embedder = "e", from = "title" } }'
        )
        config += f'[embedders.e]\nurl = "{embedder.url}"\nmodel = "m"\nbatch = 1\nconcurrency = 1\n'
        cluster = audited(make_cluster, config, ITEMS_SCHEMA + "update items set title = 'lamp'")
        wait_until(lambda: cluster.primary.value("select count(*) from freshet.queue") == 20, "the requests")
        cluster.primary.sql("update freshet.queue set due_at = now() + interval '1h' where key <> '1'")
        cluster.start_worker()
        wait_until(lambda: values(cluster, "v", fields="v")["1"], "the first of the lamps")
        await_passes(cluster, 2)
        assert cluster.feeders[0].metric("freshet_feeder_drift_total") == 0
        cluster.ctl("verify")


def test_it_waits_out_a_lock_and_a_change_of_type(make_cluster):
    cluster = audited(make_cluster)
    with cluster.primary.connect(autocommit=False) as migration:
        migration.execute("alter table items alter price type bigint")
        wait_until(lambda: "lock timeout" in (audit_of(cluster)["problem"] or ""), "the audit to give way")
    await_passes(cluster, 2)
    assert cluster.feeders[0].metric("freshet_feeder_drift_total") == 0


def test_the_next_feeder_goes_on_where_a_long_pass_stood(make_cluster):
    schema = ITEMS_SCHEMA + "insert into items select n, 'item', n from generate_series(21, 30000) n;"
    cluster = audited(make_cluster, schema=schema, rate=4000)
    first = cluster.feeders[0]
    wait_until(lambda: cluster.primary.sql("select 1 from freshet.audit_positions"), "a saved position")
    first.stop()
    [(column, after)] = cluster.primary.sql("select col, after_key from freshet.audit_positions")
    assert column is None
    following = int.from_bytes(after, "big") - 2**63 + 1
    cluster.primary.sql(f"update items set price = -1 where id in (1, {following})" + UNSEEN)
    cluster.start_feeder("--audit-rate", 20)
    wait_until(lambda: audit_of(cluster)["drifted"], "drift")
    assert [example["id"] for example in audit_of(cluster)["examples"]] == [str(following)]


def test_it_reads_no_more_than_its_rate(make_cluster):
    began = time.monotonic()
    feeder = audited(make_cluster, rate=100).feeders[0]
    rows = wait_until(lambda: (read := feeder.metric("freshet_feeder_audit_rows_total")) >= 200 and read)
    assert rows <= 100 * (time.monotonic() - began + 1)
