"""`after=now`, and `after_xid` where transaction ids go back."""

import pytest
from localcluster import wait_until

from tests.support.capture import ITEMS_CONFIG, ITEMS_SCHEMA, values
from tests.support.live import Live
from tests.support.standby import as_superuser, await_replay, make_standby

SEARCH = "/v1/collections/items/search"
NOW = {"after": "now", "timeout_ms": 30_000}


@pytest.fixture(scope="module")
def cluster(make_module_cluster):
    return make_module_cluster(ITEMS_CONFIG, ITEMS_SCHEMA, columns=2).start()


def first_of_live(node, id):
    with Live(node, filter=f"_id = {id}", **NOW) as live:
        return live.next()[1]["hits"][0]["doc"]


def first_of_multi_search(node, id):
    body = {"searches": [{"collection": "items", "filter": f"_id = {id}"}], **NOW}
    return node.request("POST", "/v1/multi-search", body).json()["results"][0]["hits"][0]["doc"]


def first_of_instantsearch(node, id):
    body = {"requests": [{"indexName": "items", "params": f"query=item {id}&after=now&timeout_ms=30000"}]}
    hits = node.request("POST", "/1/indexes/*/queries", body).json()["results"][0]["hits"]
    return next(hit for hit in hits if hit["objectID"] == str(id))


ROUTES = {
    "search": lambda node, id: node.search("items", filter=f"_id = {id}", **NOW)["hits"][0]["doc"],
    "document": lambda node, id: node.get(f"/v1/collections/items/docs/{id}", **NOW).json()["doc"],
    "multi-search": first_of_multi_search,
    "instantsearch": first_of_instantsearch,
    "live": first_of_live,
}


@pytest.mark.parametrize("route", ROUTES)
def test_after_now_shows_the_last_write(cluster, route):
    for round in range(40):
        id = 1 + round % 20
        price = cluster.primary.value("update items set price = price + 1 where id = %s returning price", [id])
        assert ROUTES[route](cluster.nodes[round % 2], id)["price"] == price


def test_after_now_times_out_without_a_feeder_and_outlasts_a_takeover(cluster):
    with Live(cluster.node, filter="_id = 1", **NOW) as live:
        live.next()
        cluster.feeders[0].kill()
        cluster.primary.sql("update items set price = -1, title = 'zither' where id = 1")
        for path, params in ((SEARCH, {}), ("/v1/collections/items/suggest", {"q": "zit"})):
            late = cluster.node.get(path, after="now", timeout_ms=100, **params)
            assert late.status == 504 and "after=now" in late.text
        cluster.feeders[0].start()
        assert ROUTES["search"](cluster.node, 1)["price"] == -1
        live.until(lambda result: result["hits"][0]["doc"]["price"] == -1)


def test_after_takes_only_now(cluster):
    refused = cluster.node.get(SEARCH, after="12")
    assert refused.status == 400 and "after_xid" in refused.text


def test_an_id_that_a_promoted_standby_uses_again_is_not_taken_for_the_old_one(make_postgres, make_cluster, database):
    primary = make_postgres().create_database()
    cluster = make_cluster(ITEMS_CONFIG, ITEMS_SCHEMA, primary, database).start()
    standby = make_standby(primary, make_postgres())
    await_replay(primary, standby)
    standby.server.stop()
    for _ in range(50):
        last = primary.write("update items set price = price + 1 where id = 1")
    cluster.node.search("items", after_xid=last)
    primary.server.crash()
    standby.server.start()
    as_superuser(standby, "select pg_promote()")

    bid = standby.write("update items set price = 999 where id = 2")
    assert int(bid) < int(last)
    assert cluster.node.get(SEARCH, after_xid=bid, timeout_ms=200).status == 504

    cluster.feeders[0].stop()
    cluster.primary = standby
    cluster.env["FRESHET_PRIMARY_URL"] = standby.url
    cluster.start_feeder()

    def answered():
        response = cluster.node.get(SEARCH, filter="_id = 2", after_xid=bid, timeout_ms=200)
        return response.status == 200 and response.json()

    assert wait_until(answered, "the bid")["hits"][0]["doc"]["price"] == 999
    assert values(cluster, "price")["1"] == 1


def test_after_xid_is_answered_by_a_node_that_has_lost_the_search_db(make_cluster):
    cluster = make_cluster(ITEMS_CONFIG, ITEMS_SCHEMA).start()
    name = cluster.primary.name
    with cluster.primary.connect(user="postgres") as admin:
        admin.execute(f"alter database {name} connection limit 0")
        admin.execute(
            "select pg_terminate_backend(pid) from pg_stat_activity"
            " where datname = current_database() and application_name like 'freshet-node%'"
        )
    bid = cluster.primary.write("update items set price = 999 where id = 2")
    wait_until(lambda: cluster.node.get(SEARCH, after_xid=bid, timeout_ms=300).status == 200, "an answer")
    late = cluster.node.get(SEARCH, after="now", timeout_ms=100)
    assert late.status == 504 and "after=now" in late.text
