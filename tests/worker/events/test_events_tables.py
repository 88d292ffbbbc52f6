"""A table's events stay right through partitions, inheritance, encodings and the application's migrations."""

import random
from pathlib import Path

import psycopg
import pytest
from localcluster import Database, wait_until

from tests.support.events import PULLED, await_empty_queue, dead_letters, event, raised_by, worker_status
from tests.support.webhook import Webhook

ROOT = Path(__file__).resolve().parents[3]
ITEMS = "create table items (id int primary key, price int);"
EACH_WRITE = event("NEW", "insert", key="id") + event("CHANGED", "update", key="id") + event("GONE", "delete", key="id")
# The last partition orders its columns otherwise, and is itself partitioned.
PARTITIONED = """
create table items (id int, shelf int, price int, doc jsonb default 'null') partition by range (shelf);
create table items_0 partition of items for values from (0) to (1);
create table items_1 partition of items for values from (1) to (2);
create table items_2 (doc jsonb, price int, shelf int, id int) partition by hash (price);
create table items_2a partition of items_2 for values with (modulus 2, remainder 0);
create table items_2b partition of items_2 for values with (modulus 2, remainder 1);
alter table items attach partition items_2 for values from (2) to (3);
"""


def initialised(make_cluster, config, schema, **options):
    cluster = make_cluster(config + PULLED, schema, **options)
    cluster.ctl("init")
    return cluster


def test_a_partitioned_table_raises_what_a_plain_one_does(make_cluster, postgres):
    when = "old.shelf < new.shelf and old.price <= new.price and old.doc = new.doc and old is distinct from new"
    config = EACH_WRITE + event("RAISED", "update", key=["id", "shelf"], when=when)
    plain = initialised(
        make_cluster, config, "create table items (id int, shelf int, price int, doc jsonb default 'null')"
    )
    parted = initialised(make_cluster, config, PARTITIONED)
    parted.primary.sql("create table items_3 partition of items for values from (3) to (4)")
    dice = random.Random(1)

    def statement():
        some, n = f"id % 4 = {dice.randrange(4)}", dice.randrange(1000)
        choices = [
            f"insert into items select {n} * 10 + n, n % 4, n from generate_series(0, 7) n",
            f"update items set shelf = abs(shelf + id + {n}) % 4 where {some}",
            f"update items set price = price + {dice.choice([-1, 0, 1])} where {some}",
            f"delete from items where {some} and price = {n % 8}",
            f"with gone as (delete from items where {some} returning *) insert into items select * from gone",
            f"with gone as (delete from items where id = {n}) update items set shelf = 3 - shelf where id <> {n}",
            f"savepoint s; update items set shelf = 3 - shelf where {some}; rollback to s",
        ]
        merge = f"""merge into items using (select distinct id from items where {some} union select -{n}) s
            on s.id = items.id
            when matched and price % 3 = 0 then delete when matched then update set shelf = 3 - shelf
            when not matched then insert values (s.id, 1, 1)"""
        return dice.choice(choices + [merge] * (postgres.version >= 15))

    names = set()
    for _ in range(60):
        sql = "begin; " + "; ".join(statement() for _ in range(3)) + "; commit"
        expected = raised_by(plain, sql)
        assert raised_by(parted, sql) == expected, sql
        names |= {name for name, _ in expected}
    assert len(names) == 4 and dead_letters(parted) == []


def test_other_triggers_and_cascades_do_not_confuse_a_move(make_cluster):
    schema = """
    create table shelves (id int primary key);
    insert into shelves values (0);
    alter table items add foreign key (shelf) references shelves on update cascade on delete cascade;
    insert into items values (1, 0, 1), (2, 0, 1), (3, 0, 1), (4, 0, 1);
    create trigger z before update on items_1 for each row execute function suppress_redundant_updates_trigger();
    create function refuse() returns trigger language plpgsql as 'begin return null; end';
    create trigger refuse before insert on items_0 for each row when (new.id = 2) execute function refuse();
    """
    cluster = initialised(make_cluster, EACH_WRITE, PARTITIONED + schema)
    assert raised_by(cluster, "update shelves set id = 1") == [("CHANGED", key) for key in "1234"]
    idle_update = "update items set price = 1 where id = 1; delete from items where id = 1"
    assert raised_by(cluster, idle_update + "; insert into items values (5, 1, 1)") == [("GONE", "1"), ("NEW", "5")]
    refused_arrival = "insert into shelves values (0); update items set shelf = 0 where id < 5"
    assert raised_by(cluster, refused_arrival) == [("CHANGED", "3"), ("CHANGED", "4"), ("GONE", "2")]


def test_inheriting_tables_raise_events_and_a_new_one_is_taken_in(make_cluster):
    cluster = initialised(make_cluster, EACH_WRITE, ITEMS + "create table books (isbn text) inherits (items)")
    writes = "insert into {} values (1); update items set price = 1; delete from items"
    all_three = [("CHANGED", "1"), ("GONE", "1"), ("NEW", "1")]
    assert raised_by(cluster, writes.format("books")) == all_three
    cluster.primary.sql("create table comics () inherits (books)")
    cluster.start_worker()
    wait_until(lambda: "mended" in cluster.workers[0].log())
    assert raised_by(cluster, writes.format("comics")) == all_three and dead_letters(cluster) == []
    cluster.ctl("init", "--check")


@pytest.mark.parametrize("mender", ["worker", "init"])
@pytest.mark.parametrize(
    "migration, cause",
    [
        ("alter table items disable trigger all; {}; alter table items enable trigger all", "disabled for a time"),
        ("drop table items; " + ITEMS + "{}", "has no trigger"),
        ("alter table items rename to former; " + ITEMS + "{}", "has no trigger"),
    ],
)
def test_triggers_are_mended_and_the_gap_is_reported_once(make_cluster, migration, cause, mender):
    cluster = initialised(make_cluster, event("NEW", "insert", when="new.price > 0"), ITEMS)
    if mender == "worker":
        # Its config does not matter: it restores what init made.
        cluster.configure(event("OTHER", "delete") + PULLED)
        cluster.start_worker(), cluster.start_worker()
    assert raised_by(cluster, migration.format("insert into items values (1, 1)")) == []
    if mender == "init":
        assert "gap in events" in cluster.ctl("init").stdout
    (gap,) = wait_until(lambda: dead_letters(cluster))
    assert (gap["name"], gap["key"]) == ("NEW", None) and "may be missing" in gap["error"] and cause in gap["error"]
    cluster.configure(event("NEW", "insert", when="new.price > 0") + PULLED)
    cluster.ctl("init", "--check")
    assert raised_by(cluster, "insert into items values (2, 1), (3, 0)") == [("NEW", "2")]
    assert dead_letters(cluster) == [gap]


def test_a_trigger_that_is_kept_disabled_or_cannot_be_mended_is_a_problem(make_cluster):
    cluster = initialised(make_cluster, event("NEW", "insert", when="new.price > 0"), ITEMS)
    cluster.start_worker()

    def await_problem(words):
        wait_until(lambda: words in (worker_status(cluster)["problem"] or ""), words)

    cluster.primary.sql("alter table items disable trigger all")
    await_problem("NEW events may be lost: the trigger on items is disabled")
    assert raised_by(cluster, "insert into items values (1, 1)") == []
    cluster.primary.sql("drop table items")
    await_problem("public.items is gone")
    cluster.primary.sql("create table items (id int)")
    await_problem("new.price does not exist")
    cluster.primary.sql("alter table items add price int")
    wait_until(lambda: worker_status(cluster)["problem"] is None)
    assert len(dead_letters(cluster)) == 1


@pytest.mark.parametrize("encoding", ["SQL_ASCII", "WIN1252"])
def test_a_key_with_no_utf8_form_is_a_dead_letter_and_blocks_nothing(make_cluster, postgres, encoding):
    name = f"events_{encoding.lower()}"
    with psycopg.connect(postgres.url(), autocommit=True) as admin:
        admin.execute(f"create database {name} owner owner encoding {encoding} locale 'C' template template0")
    consumers = """
    [consumers.sql]
    events = ["*"]
    sql = "select $1::text"
    [consumers.failing]
    events = ["*"]
    command = ["sh", "-c", "echo 不在; exit 1"]
    max_attempts = 1
    """
    with Webhook() as webhook:
        config = event("NEW", "insert") + consumers + f'[consumers.hook]\nevents = ["*"]\nwebhook = "{webhook.url}"'
        cluster = make_cluster(config, "create table items (id text primary key)", primary=Database(postgres, name))
        cluster.ctl("init")
        cluster.primary.sql(f"insert into items values (convert_from('a\\201', '{encoding}')), ('b')")
        cluster.start_worker()
        await_empty_queue(cluster)
    assert [request.event["key"] for request in webhook.requests] == ["b"]
    dead = sorted((dead["consumer"], dead["key"], "no UTF-8 form" in dead["error"]) for dead in dead_letters(cluster))
    assert dead == [
        ("failing", "a\\201", True),
        ("failing", "b", False),
        ("hook", "a\\201", True),
        ("sql", "a\\201", True),
    ]


@pytest.mark.parametrize("partitioned", [False, True])
def test_virtual_columns_count_in_when_and_key(make_cluster, postgres, partitioned):
    if postgres.version < 18:
        pytest.skip("virtual generated columns came with PostgreSQL 18")
    schema = """create table items (id int, price int, gross int generated always as (price * 2) virtual,
                                    code text generated always as ('#' || id::text) virtual)"""
    if partitioned:
        schema += """ partition by range (price); create table cheap partition of items for values from (0) to (50);
                      create table dear partition of items default"""
    config = event("DEAR", "update", key="code", when="new.gross > 100 and old.gross <= 100")
    config += event("GONE", "delete", key=["code", "gross"], when="to_jsonb(old) ->> 'gross' is not null")
    cluster = initialised(make_cluster, config, schema + "; insert into items values (1, 10), (2, 1), (3, 60)")
    assert raised_by(cluster, "update items set price = price + 45") == [("DEAR", "#1")]
    cluster.primary.sql("alter table items alter gross set expression as (price)")
    assert raised_by(cluster, "update items set price = price + 50") == [("DEAR", "#1")]
    assert raised_by(cluster, "delete from items where id = 2") == [("GONE", '["#2",96]')]
    assert dead_letters(cluster) == []


def test_version_1_gains_its_additions_and_keeps_its_number_and_its_events(make_cluster):
    scripts = [ROOT / "common/migration/base.sql", ROOT / "worker/events/schema_v1.sql"]
    released = "".join(path.read_text() for path in scripts) + (
        "insert into freshet.versions values ('events', 1);"
        "insert into freshet.consumers values (default, 'all', 'pulled', '{%}', 10, '1s', '10m');"
        "select freshet.emit('A', n::text) from generate_series(1, 3) n;"
        "revoke execute on function freshet.receive from public"
    )
    cluster = make_cluster(PULLED, released)
    primary = cluster.primary
    first, second = [receipt for receipt, in primary.sql("select receipt from freshet.receive('all', 2, '1h')")]
    cluster.ctl("init")
    assert primary.value("select version from freshet.versions where part = 'events'") == 1
    assert primary.value("select freshet.ack(%s)", [first])
    primary.sql("select freshet.fail_attempt(%s, 'no')", [second])
    assert primary.sql("select key, attempt, receipt from freshet.queue order by 1") == [("2", 1, None), ("3", 0, None)]
    assert not primary.value("select has_function_privilege('public', 'freshet.receive'::regproc, 'execute')")
