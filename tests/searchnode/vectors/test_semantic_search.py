"""A node embeds q, and answers by words when it cannot. The documents' vectors come from a column."""

import threading

import pytest

from tests.support.embedder import Embedder
from tests.support.live import Live

SCHEMA = """
create table items (id int primary key, title text, meaning real[]);
insert into items values (1, 'wool gloves', '{1, 0.1}'), (2, 'mittens', '{1, 0.3}'), (3, 'warm lamp', '{0, 1}'),
                         (4, 'warm socks', null)
"""
CONFIG = """
[embedders.mini]
url = "{url}"
model = "{model}"
query_prefix = "query: "
query_timeout = "60s"
[collections.items]
table = "items"
semantic = 0.8
fields = {{ title = "text", meaning = {{ type = "vector", dimensions = 2, embedder = "mini" }} }}
"""


def like_gloves(texts):
    return [{"index": i, "embedding": [1, 0]} for i in range(len(texts))]


@pytest.fixture
def embedder():
    with Embedder() as server:
        server.answer = like_gloves
        yield server


@pytest.fixture
def cluster(make_cluster, embedder):
    return make_cluster(CONFIG.format(url=embedder.url, model="m"), SCHEMA, columns=2).start()


def search(cluster, **parameters):
    answer = cluster.node.search("items", **{"q": "warm", "timeout_ms": 60_000} | parameters)
    return "".join(hit["id"] for hit in answer["hits"]), answer.get("semantic")


def test_the_collection_s_share_holds_everywhere_and_a_query_is_embedded_once(cluster, embedder):
    assert search(cluster) == ("1234", {"used": True})
    assert search(cluster, semantic=1) == ("123", {"used": True})
    assert search(cluster, semantic=0.1)[0] == "3412"
    assert search(cluster, semantic=0) == ("34", None)
    assert search(cluster, q="") == ("1234", None)
    instant = cluster.node.request("POST", "/1/indexes/items/query", {"query": "warm"}).json()
    assert [hit["objectID"] for hit in instant["hits"]] == list("1234") and "meaning" not in instant["hits"][0]
    searches = [{"collection": "items", "q": q} for q in ["warm", "hands", "hands"]]
    results = cluster.node.request("POST", "/v1/multi-search", {"searches": searches, "timeout_ms": 60_000}).json()
    assert [len(result["hits"]) for result in results["results"]] == [4, 3, 3]
    assert embedder.texts == ["query: warm", "query: hands"]


@pytest.mark.parametrize("fault", ["down", "slow", "rate-limited", "wrong size"])
def test_without_the_embedder_it_answers_by_words_and_says_so(cluster, embedder, fault):
    released = threading.Event()
    embedder.answer = {
        "slow": lambda texts: released.wait() and like_gloves(texts),
        "rate-limited": lambda _: (429, {}),
        "wrong size": lambda _: [{"index": 0, "embedding": [1, 0, 0]}],
    }.get(fault)
    if fault == "down":
        embedder.stop()
    for share in [0.5, 1] if fault == "down" else [1]:
        found, semantic = search(cluster, semantic=share, timeout_ms=3000)
        assert found == "34" and not semantic["used"] and "embedder" in semantic["reason"]
        assert "127.0.0.1" not in semantic["reason"]
    released.set()


def test_pages_go_on_as_they_began_and_a_live_search_recovers(cluster, embedder):
    hybrid = cluster.node.search("items", q="warm", limit=1, timeout_ms=60_000)["next"]
    embedder.stop()
    assert search(cluster, cursor=hybrid) == ("234", {"used": True})
    uncached = cluster.nodes[1].get("/v1/collections/items/search", q="warm", cursor=hybrid, timeout_ms=60_000)
    assert uncached.status == 503 and "the meaning of q" in uncached.text

    by_words = cluster.node.search("items", q="WARM", limit=1)["next"]
    with Live(cluster.node, q="WARM") as live:
        assert not live.next()[1]["semantic"]["used"]
        embedder.start()
        assert live.until(lambda answer: answer["semantic"]["used"])[-1]["total"] == 4
    assert search(cluster, q="WARM", cursor=by_words) == ("4", None)


def test_another_model_s_vectors_are_not_compared(cluster, embedder):
    cluster.configure(CONFIG.format(url=embedder.url, model="other"))
    cluster.node.stop()
    cluster.node.start()
    cluster.sync()
    found, semantic = search(cluster)
    assert found == "34" and "another model" in semantic["reason"] and not embedder.texts


def test_words_that_cover_little_of_the_query_count_for_little(cluster):
    assert search(cluster, q="warm lamp", semantic=0.5)[0][0] == "3"
    assert search(cluster, q="something keeping fingers warm", semantic=0.5)[0] == "123"
    assert search(cluster, q="something keeping fingers warm", semantic=0.5, match="any")[0] == "1234"
