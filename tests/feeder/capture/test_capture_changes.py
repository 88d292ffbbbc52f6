"""Each kind of write reaches search, or rightly does not."""

import random
from contextlib import ExitStack

import pytest
from localcluster import wait_until

from tests.support.capture import assert_prices_match, documents, repeating, values

SCHEMA = """
create table sellers (id integer primary key, name text not null, logins integer not null default 0);
create table items (
  id bigint primary key, seller_id integer not null default 1, title text not null default 'lamp', price integer,
  sold boolean not null default false
);
create index on items (seller_id);
create table tags (id serial primary key, item_id bigint not null, tag text not null);
create index on tags (item_id);
"""
CONFIG = """
[collections.items]
source = '''
select i.*, s.name as seller, array(select tag from tags where item_id = i.id order by tag) as tags
from items i join sellers s on s.id = i.seller_id
where not i.sold  -- a last line may be a comment
'''
key = "id"
watch = [
  { table = "items", key = "id" },
  { table = "tags", key = "item_id" },
  { table = "sellers", key = "id", columns = ["name"], affects = "select id from items where seller_id = any($1)" },
]
fields = { title = "text", price = "integer", seller = "keyword", tags = "keyword" }
"""


@pytest.fixture(scope="module")
def running(make_module_cluster):
    return make_module_cluster(CONFIG, SCHEMA, columns=2).start()


@pytest.fixture
def shop(running):
    running.primary.sql(
        """
        truncate items, tags, sellers;
        insert into sellers values (1, 'Ann'), (2, 'Bo');
        insert into items (id, seller_id, price) values (1, 1, 10), (2, 1, 20), (3, 2, 30);
        """
    )
    assert values(running, "price") == {"1": 10, "2": 20, "3": 30}
    return running


def total(shop, **params):
    return shop.node.search("items", limit=1, after_xid=shop.sync(), **params)["total"]


def test_an_open_transaction_delays_nobody_and_arrives_when_it_commits(shop):
    with shop.primary.connect(autocommit=False) as early:
        early.execute("update items set price = 11 where id = 1")
        for price in range(21, 25):
            shop.primary.sql("update items set price = %s where id = 2", [price])
            assert values(shop, "price") == {"1": 10, "2": price, "3": 30}
        wait_until(lambda: shop.primary.value("select count(*) = 0 from freshet.outbox"), "the outbox to be emptied")
    assert values(shop, "price") == {"1": 11, "2": 24, "3": 30}


def test_after_xid_does_not_pass_a_transaction_that_is_still_open(shop):
    with shop.primary.connect(autocommit=False) as early:
        early.execute("update items set price = 11 where id = 1")
        xid = early.execute("select pg_current_xact_id()::text").fetchone()[0]
        shop.sync()
        assert shop.node.get("/v1/collections/items/search", after_xid=xid, timeout_ms=100).status == 504
    assert shop.node.ids("items", filter="price = 11", after_xid=xid) == ["1"]


def test_a_rollback_leaves_no_trace(shop):
    with shop.primary.connect(autocommit=False) as connection:
        connection.execute("update items set price = 0; insert into items (id) values (4)")
        connection.rollback()
        connection.execute("update items set price = 11 where id = 1; savepoint s; delete from items; rollback to s")
    assert values(shop, "price") == {"1": 11, "2": 20, "3": 30}


def test_a_deleted_row_and_one_that_the_source_no_longer_selects_leave(shop):
    shop.primary.sql("delete from items where id = 1; update items set sold = true where id = 2")
    assert values(shop, "price") == {"3": 30}
    shop.primary.sql("update items set sold = false where id = 2")
    assert documents(shop)["2"] == {"title": "lamp", "price": 20, "seller": "Ann", "tags": []}


def test_a_changed_key_moves_the_document(shop):
    shop.primary.sql("update items set id = id + 10 where id < 3")
    assert values(shop, "price") == {"11": 10, "12": 20, "3": 30}


def test_upserts_and_copy_arrive(shop):
    shop.primary.sql("insert into items (id, price) values (1, 5), (4, 40) on conflict (id) do update set price = 5")
    with shop.primary.connect() as connection, connection.cursor().copy("copy items (id, price) from stdin") as copy:
        copy.write("5\t50\n")
    assert values(shop, "price") == {"1": 5, "2": 20, "3": 30, "4": 40, "5": 50}


def test_truncate_removes_all_but_what_came_after_it(shop):
    shop.primary.sql("truncate items; insert into items (id, price) values (2, 7)")
    assert values(shop, "price") == {"2": 7}


def test_a_renamed_seller_changes_that_seller_s_items(shop):
    shop.primary.sql("update sellers set name = 'Anna' where id = 1")
    assert values(shop, "seller") == {"1": "Anna", "2": "Anna", "3": "Bo"}
    shop.primary.sql("delete from sellers where id = 1")
    assert values(shop, "seller") == {"3": "Bo"}


def test_a_column_that_is_not_watched_writes_nothing(shop):
    ours = "select count(*) from freshet.outbox where xid = pg_current_xact_id()"
    with shop.primary.connect(autocommit=False) as connection:
        connection.execute("update sellers set logins = logins + 1, name = name")
        assert connection.execute(ours).fetchone() == (0,)
        connection.execute("update sellers set name = case id when 1 then 'Bo' else 'Ann' end")
        assert connection.execute(ours).fetchone() == (1,)
    assert values(shop, "seller") == {"1": "Bo", "2": "Bo", "3": "Ann"}


def test_a_moved_child_row_changes_both_parents(shop):
    shop.primary.sql("insert into tags (item_id, tag) values (1, 'brass'), (1, 'old')")
    assert values(shop, "tags") == {"1": ["brass", "old"], "2": [], "3": []}
    shop.primary.sql("update tags set item_id = 3 where tag = 'old'")
    assert values(shop, "tags") == {"1": ["brass"], "2": [], "3": ["old"]}


def test_a_statement_of_100_000_rows_and_a_seller_of_that_many(shop):
    shop.primary.sql("insert into items (id, seller_id, price) select n, 2, 7 from generate_series(101, 100100) n")
    assert total(shop, filter="price = 7") == 100_000
    shop.primary.sql("update sellers set name = 'Big' where id = 2")
    assert total(shop, filter="seller = 'Big'") == 100_001


def test_a_document_of_a_megabyte_comes_whole_and_its_bid_alone(shop):
    words = random.Random(1)
    title = " ".join("".join(words.choices("abcdefgh", k=4)) for _ in range(210_000)) + " zeppelin"
    shop.primary.sql("update items set title = %s where id = 1", [title])
    assert values(shop, "title", q="zeppelin") == {"1": title}

    patches = shop.feeders[0].metric("freshet_feeder_updates_total", kind="patch")
    puts = shop.feeders[0].metric("freshet_feeder_updates_total", kind="put")
    shop.primary.sql("update items set price = 11 where id = 1")
    assert values(shop, "price", q="zeppelin") == {"1": 11}
    assert shop.feeders[0].metric("freshet_feeder_updates_total", kind="patch") == patches + 1
    assert shop.feeders[0].metric("freshet_feeder_updates_total", kind="put") == puts


def test_ids_beyond_a_double_stay_exact(shop):
    ids = [-(2**63), 2**53, 2**53 + 1, 2**63 - 1]
    shop.primary.sql("insert into items (id, price) select unnest(%s::bigint[]), 99", [ids])
    assert list(documents(shop, filter="price = 99")) == [str(id) for id in ids]


def test_writes_made_while_the_feeder_was_down_arrive(shop):
    assert shop.feeders[0].stop() == 0
    shop.primary.sql("delete from items where id = 3; insert into items (id, price) values (4, 0)")
    # More outbox rows than one page holds.
    shop.primary.sql("do $$ begin for n in 1..2500 loop update items set price = n where id = 4; end loop; end $$")
    shop.primary.sql("update items set price = 11 where id = 1")
    shop.feeders[0].start()
    assert values(shop, "price") == {"1": 11, "2": 20, "4": 2500}


def test_nothing_is_missed_in_whatever_order_writers_commit(shop):
    """Each row is written once, so that no later write can make up for a missed one."""
    ids = iter(range(100, 900))

    def writer(connection, dice):
        def write():
            connection.execute("insert into items (id, price) select %s::int, 1 where %s", [id := next(ids, 0), id > 0])
            if dice.random() < 0.3:
                connection.rollback() if dice.random() < 0.2 else connection.commit()

        return write

    with ExitStack() as stack:
        for seed in range(8):
            connection = stack.enter_context(shop.primary.connect(autocommit=False))
            stack.enter_context(repeating(writer(connection, random.Random(seed))))
        wait_until(lambda: ids.__length_hint__() == 0, "the writers")
    assert_prices_match(shop)
