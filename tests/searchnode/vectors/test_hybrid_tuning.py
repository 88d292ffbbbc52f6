"""Hybrid search together with rules, explanations, analytics and `freshetctl apply`, on two columns."""

import os
import signal
from collections import Counter

import pytest
from localcluster import wait_until

from tests.support.alerts import take_matches
from tests.support.embedder import Embedder
from tests.support.live import Live

# The lower its id, the nearer an item is to every query.
SCHEMA = """
create table items (id int primary key, title text, colour text, price int, meaning real[]);
insert into items
select n, case when n % 50 = 0 then 'warm socks' else 'mittens' end, (array['red', 'blue'])[n % 2 + 1], n,
       case when n < 300 then array[1, n / 100.0] end
from generate_series(1, 300) n;
create table rules (id serial primary key, query text, pin text[], hide text[], filter text, boost text);
create table saved_searches (id int primary key, q text);
"""
CONFIG = """
[analytics]
flush_interval = "100ms"
popular_searches = 1
[embedders.mini]
url = "{url}"
model = "m"
query_timeout = "60s"
[collections.items]
table = "items"
semantic = 0.5
rules_from = "select * from rules"
[collections.items.fields]
title = "text"
colour = "keyword"
price = "integer"
meaning = {{ type = "vector", dimensions = 2, embedder = "mini" }}
"""
WARM = {"q": "warm", "neighbours": 5, "timeout_ms": 60_000}
BY_WORDS = {"50", "100", "150", "200", "250", "300"}


def pointing(*vector):
    return lambda texts: [{"index": i, "embedding": vector} for i in range(len(texts))]


@pytest.fixture
def embedder():
    with Embedder() as server:
        server.answer = pointing(1, 0)
        yield server


@pytest.fixture
def config(embedder):
    return CONFIG.format(url=embedder.url)


@pytest.fixture
def cluster(make_cluster, config):
    return make_cluster(config, SCHEMA, columns=2).start()


def apply(cluster, config):
    cluster.configure(config)
    return cluster.ctl("apply").stdout


def generation(cluster):
    return cluster.searchdb.value("select id from freshet_search.generation where state = 'current'")


def paged(cluster, cursor="", **params):
    hits = []
    while cursor is not None:
        page = cluster.nodes[len(hits) % 2].search("items", cursor=cursor, limit=3, **params)
        hits, cursor = hits + page["hits"], page["next"]
    return hits


def ids(hits):
    return [hit["id"] for hit in hits]


def test_rules_hold_among_neighbours_and_are_explained(cluster):
    cluster.primary.sql("insert into rules values (1, 'warm', '{299, 4, 150, 1}', '{3, 50}', 'price > 1', 'price')")
    cluster.sync()
    nearest = {"2", "4", "5", "6", "7"}
    for share, matches in [(0.5, nearest | BY_WORDS - {"50"}), (1, nearest)]:
        search = WARM | {"semantic": share, "explain": True}
        answer = cluster.node.search("items", limit=100, facets="colour", **search)
        hits = answer["hits"]
        assert ids(hits[:3]) == ["299", "4", "150"] and sorted(ids(hits)) == sorted(matches | {"299", "150"})
        assert answer["total"] == len(hits) and ids(paged(cluster, **search)) == ids(hits)
        colours = Counter(hit["doc"]["colour"] for hit in hits)
        assert {bucket["value"]: bucket["count"] for bucket in answer["facets"]["colour"]} == colours
        for hit in hits:
            parts = {part["type"]: part["score"] for part in hit["explain"]["details"]}
            pinned = hit in hits[:3]
            assert hit["score"] == (1 if pinned else parts["text"] + parts.get("meaning", 0)) * parts["rule"]
        for id, types in {299: [], 1: ["rule"], 3: ["rule"], 8: ["too_far"]}.items():
            reasons = cluster.node.search("items", why_not=id, **search)["why_not"]["reasons"]
            assert [reason["type"] for reason in reasons if reason["type"] != "missing_word"] == types
    instant = cluster.node.request("POST", "/1/indexes/items/query", {"query": "warm"}).json()
    assert [hit["objectID"] for hit in instant["hits"][:3]] == ["299", "4", "150"] and instant["nbHits"] == 105

    with Live(cluster.node, **WARM | {"limit": 100}) as live:
        assert "8" not in ids(live.next()[1]["hits"])
        cluster.primary.sql("update rules set hide = '{2, 3}'")
        live.until(lambda answer: "8" in ids(answer["hits"]))
        cluster.primary.sql("update items set price = 0 where id = 299")
        live.until(lambda answer: answer["hits"][0]["id"] == "4")


def test_a_short_page_hides_no_neighbour_from_why_not_or_a_merged_ranking(cluster):
    search = {"vector": "1,0", "total": "none"}
    assert cluster.node.search("items", why_not=60, **search)["why_not"]["matches"]
    body = {"searches": [search | {"collection": "items"}], "merge": True, "limit": 150, "offset": 20}
    merged = cluster.node.request("POST", "/v1/multi-search", body).json()
    assert ids(merged["hits"]) == [str(n) for n in range(21, 171)]


def test_a_search_that_is_read_or_begun_again_counts_once(cluster, embedder):
    for n in range(4):
        # The statistics that the node remembers are now wrong, and so is its copy of the rules.
        xid = cluster.primary.write(f"insert into items values (40{n}, 'warm'); insert into rules (query) values ('x')")
        assert cluster.node.search("items", after_xid=xid, **WARM)["total"] == 12 + n
    counted = "select sum(searches)::int from freshet_analytics.queries where query = 'warm'"
    cluster.node.stop()
    assert cluster.searchdb.value(counted) == 4 and embedder.texts == ["warm"]


def test_a_popular_query_is_tried_under_the_rules_that_it_fires(cluster):
    def popular():
        answer = cluster.node.get("/v1/collections/items/suggest", q="wa", popular=True).json()
        return [(one["text"], one["count"]) for one in answer["suggestions"] if one.get("popular")]

    cluster.node.search("items", q="warm socks")
    wait_until(lambda: popular() == [("warm socks", 6)], "the query to be popular")
    cluster.primary.sql(
        "insert into rules (query, filter) values ('warm socks', 'price <= 100'), ('wa', 'price > 250')"
    )
    cluster.sync()
    assert popular() == [("warm socks", 2)]


def test_semantic_is_a_setting_and_cursors_outlast_it(cluster, config):
    before, hybrid = generation(cluster), paged(cluster, **WARM)
    cursor = cluster.node.search("items", limit=3, **WARM)["next"]
    said = apply(cluster, config.replace("semantic = 0.5", 'boost = "price"'))
    assert "items: change boost, semantic, with no scan" in said and generation(cluster) == before
    assert paged(cluster, cursor, **WARM) == hybrid[3:]
    by_words = paged(cluster, **WARM)
    assert set(ids(by_words)) == BY_WORDS

    cursor = cluster.node.search("items", limit=3, **WARM)["next"]
    with Live(cluster.node, **WARM) as live:
        assert live.next()[1]["total"] == 6
        apply(cluster, config)
        live.until(lambda answer: answer["total"] == 11)
    assert paged(cluster, cursor, **WARM) == by_words[3:] and generation(cluster) == before
    explained = cluster.node.search("items", cursor=cursor, explain=True, **WARM)["hits"][0]["explain"]
    assert explained["details"][-1]["expression"] == "price"


def test_nodes_take_a_changed_embedder_without_a_restart(cluster, config, embedder):
    def nearest():
        return [node.ids("items", semantic=1, **WARM)[0] for node in cluster.nodes]

    assert nearest() == ["1", "1"]
    apply(cluster, config)
    assert nearest() == ["1", "1"] and len(embedder.texts) == 2
    with Embedder() as other:
        other.answer = pointing(1, 2)
        apply(cluster, config.replace(embedder.url, other.url))
        assert nearest() == ["200", "200"]
        cluster.configure(config.replace(embedder.url, "nowhere"))
        os.kill(cluster.node.pid, signal.SIGHUP)
        wait_until(lambda: "must be a URL" in cluster.node.log(), "the node to refuse its file")
        assert nearest() == ["200", "200"]


def test_apply_adds_an_embedded_field_and_an_alert_and_pays_for_no_text_twice(make_cluster, embedder):
    plain = '[collections.items]\ntable = "items"\n[collections.items.fields]\ntitle = "text"\n'
    cluster = make_cluster(plain, SCHEMA, columns=2).start()
    embedded = f"""{plain}
        sense = {{ type = "vector", dimensions = 2, embedder = "mini", from = ["title"] }}
        [embedders.mini]
        url = "{embedder.url}"
        model = "m"
        query_timeout = "60s"
    """
    assert "embedders.mini: embed documents, once the workers are restarted" in apply(cluster, embedded)
    # The collection is copied while its texts still wait for a worker.
    alerting = f"""{embedded}
        [alerts.wishes]
        collection = "items"
        source = "select * from saved_searches"
        event = "SEARCH.MATCHED"
        [consumers.all]
        events = ["SEARCH.MATCHED"]
        roles = []
    """
    said = apply(cluster, alerting)
    assert "items: copy from the search DB" in said and "embedders" not in said
    cluster.start_worker()
    wait_until(lambda: cluster.node.search("items", filter="sense IS NULL")["total"] == 0, "every vector")
    assert sorted(set(embedder.texts)) == ["mittens", "warm socks"]
    embedder.requests.clear()
    assert cluster.node.search("items", semantic=1, **WARM)["semantic"] == {"used": True}

    cluster.primary.sql("insert into saved_searches values (1, 'socks')")
    assert not take_matches(cluster)
    apply(cluster, alerting.replace('table = "items"', 'table = "items"\nsemantic = 0.5'))
    cluster.primary.sql("update items set title = 'warm socks' where id = 1")
    assert take_matches(cluster) == {(1, 1): 1} and embedder.texts == ["warm"]


def test_pins_and_hidden_variants_among_the_nearest_products(make_cluster, config):
    schema = SCHEMA + "alter table items add product int; update items set product = id / 4;"
    schema += "insert into rules (pin, hide) values ('{299, 6}', '{8}')"
    grouped = config.replace("semantic = 0.5", 'semantic = 0.5\ndistinct = "product"') + 'product = "integer"\n'
    cluster = make_cluster(grouped, schema, columns=2).start()
    for search in [WARM | {"semantic": 1}, {"vector": "1,0", "neighbours": 5}, {"like": 1, "neighbours": 4}]:
        answer = cluster.node.search(
            "items", group_hits=2, refine="price > 0", facets="price", **search | {"semantic": 1}
        )
        nearest = ["9", "12", "16"] if "like" in search else ["1", "9", "12", "16"]
        assert ids(answer["hits"]) == ["299", "6", *nearest] and answer["total"] == 2 + len(nearest)
        assert ids(answer["hits"][1]["group_hits"]) == ["6", "4"]
        assert ids(paged(cluster, **search | {"semantic": 1})) == ids(answer["hits"])
