"""reindex, while searches and bids go on."""

from contextlib import ExitStack, contextmanager

from localcluster import wait_until

from tests.support.capture import (
    ITEMS_CONFIG,
    ITEMS_SCHEMA,
    assert_prices_match,
    bidding,
    repeating,
    status,
    values,
    watched_tables,
)

SCHEMA = (
    ITEMS_SCHEMA
    + """
insert into items select n, 'item', n from generate_series(21, 900) n;
alter table items add colour text default 'red';
create table sellers (id integer primary key, price integer);
insert into sellers values (1, 5);
"""
)
WIDER = ITEMS_CONFIG.replace("price =", 'colour = "keyword", price =')
SELLERS = '[collections.sellers]\ntable = "sellers"\nfields.price = "integer"\n'


@contextmanager
def traffic(cluster):
    """Bids, and on each node searches that must find every document and the write just before them."""

    def checker(node, connection, id):
        def check():
            price, xid = connection.execute(
                "update items set price = price + 1 where id = %s returning price, pg_current_xact_id()::text", [id]
            ).fetchone()
            assert node.search("items", q="item")["total"] == 900
            assert node.ids("items", filter=f"_id = {id} AND price = {price}", after_xid=xid) == [str(id)]

        return check

    with ExitStack() as stack:
        stack.enter_context(bidding(cluster))
        for id, node in enumerate(cluster.nodes, 100):
            stack.enter_context(repeating(checker(node, stack.enter_context(cluster.primary.connect()), id), 0.02))
        yield


def test_fields_and_collections_change_and_no_search_fails(make_cluster):
    cluster = make_cluster(ITEMS_CONFIG, SCHEMA, columns=2).start()
    with traffic(cluster):
        cluster.configure(WIDER + SELLERS)
        assert "freshetctl reindex" in cluster.ctl("init").stdout
        assert cluster.ctl("init", "--check", check=False).returncode == 1
        cluster.ctl("reindex")
        for node in cluster.nodes:
            assert node.search("items", filter="colour = 'red'")["total"] == 900
        assert values(cluster, "price", "sellers") == {"1": 5}

        cluster.configure(WIDER)
        cluster.ctl("reindex")
        assert cluster.node.get("/v1/collections/sellers/search").status == 404
    assert watched_tables(cluster) == {"items"}
    cluster.ctl("init", "--check")
    assert_prices_match(cluster)


def test_two_columns_become_three_and_then_one_and_no_search_fails(make_cluster):
    cluster = make_cluster(ITEMS_CONFIG, SCHEMA, columns=2).start()

    def columns():
        return [generation["columns"] for generation in status(cluster)["generations"]]

    with traffic(cluster):
        cluster.configure(ITEMS_CONFIG, columns=3)
        cluster.ctl("reindex", "--no-wait")
        wait_until(lambda: status(cluster)["generations"][1]["scanned"], "the scan")
        assert columns() == [2, 3], "the new column has no node yet"
        cluster.start_node(2)
        wait_until(lambda: columns() == [3], "the switch")
        cluster.ctl("verify")

        cluster.configure(ITEMS_CONFIG, columns=1)
        cluster.ctl("reindex")
        assert columns() == [1]
    assert_prices_match(cluster)


def test_resize_returns_when_nodes_may_be_added_or_removed(make_cluster):
    cluster = make_cluster(ITEMS_CONFIG, SCHEMA).start()

    def columns():
        return [generation["columns"] for generation in status(cluster)["generations"]]

    cluster.configure(WIDER)
    assert "stays at 1" in cluster.ctl("resize").stdout and columns() == [1]
    with traffic(cluster):
        cluster.configure(WIDER, columns=2)
        assert "Start the nodes from column 1 on" in cluster.ctl("resize").stdout and columns() == [1, 2]
        added = cluster.start_node(1)
        added.wait_ready()
        wait_until(lambda: columns() == [2], "the switch")

        cluster.configure(WIDER, columns=1)
        assert "The nodes from column 1 on may be stopped" in cluster.ctl("resize").stdout
        added.stop()
        assert columns() == [1]


def test_a_build_can_be_cancelled(make_cluster):
    cluster = make_cluster(ITEMS_CONFIG, SCHEMA).start()
    served = status(cluster)["generations"]
    cluster.configure(ITEMS_CONFIG + SELLERS, columns=2)
    cluster.ctl("reindex", "--no-wait")
    assert watched_tables(cluster) == {"items", "sellers"}
    cluster.configure(ITEMS_CONFIG, columns=1)
    cluster.ctl("reindex", "--cancel")
    assert status(cluster)["generations"] == served
    assert watched_tables(cluster) == {"items"}
    cluster.primary.sql("update items set price = 0 where id = 1")
    assert_prices_match(cluster)
