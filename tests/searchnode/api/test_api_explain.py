"""`explain` and `why_not`, on two columns."""

import math
import random
import threading

import pytest

SCHEMA = """
create table items (id int primary key, title text, body text, seller text, model text, price int, bids int,
                    ends_at timestamptz);
insert into items values
  (1, 'Brass lamp', 'An old lamp of brass, 0.5 l', 'ann', 'a', 40, 3, null),
  (2, 'Lamps, two', 'Brass and steel knives', 'ann', 'a', 90, 0, null),
  (3, 'Television stand', 'Oak', 'ann', 'b', 20, 1, null),
  (4, 'Brass lamp', 'Sold', 'ann', 'c', 10, 9, '2001-01-01'),
  (5, 'Brass lamp, confidential', 'Oak', 'bob', 'd', 10, 2, null);
"""
CONFIG = """
[collections.items]
table = "items"
expires = "ends_at"
boost = "1 + bids"
synonyms = [["tv", "television"]]
[collections.items.fields]
title = { type = "text", weight = 3 }
body = "text"
seller = "keyword"
model = "keyword"
price = "integer"
bids = "integer"
ends_at = "timestamp"
[keys.all]
secret = "all"
[keys.ann]
secret = "ann"
filter = "seller = 'ann'"
fields = ["title", "price"]
"""


@pytest.fixture(scope="module")
def cluster(make_module_cluster):
    cluster = make_module_cluster(CONFIG, SCHEMA, columns=2)
    cluster.key = "all"
    return cluster.start()


def nodes_of(tree, kind):
    return [tree] * (tree["type"] == kind) + [node for part in tree.get("details", []) for node in nodes_of(part, kind)]


def assert_adds_up(hit):
    tree = hit["explain"]
    assert tree["score"] == hit["score"] == math.prod(part["score"] for part in tree["details"])
    for node in nodes_of(tree, "word") + nodes_of(tree, "closeness") + nodes_of(tree, "text"):
        if node["details"]:
            assert node["score"] == sum(part["score"] for part in node["details"])


def matches(cluster, document, q, **params):
    (hit,) = cluster.node.search("items", q=q, explain=True, filter=f"_id = {document}", **params)["hits"]
    assert_adds_up(hit)
    words = nodes_of(hit["explain"], "word")
    return [(word["words"], one["field"], one["term"], one["via"]) for word in words for one in word["details"]]


def reasons(cluster, document, **params):
    answer = cluster.node.search("items", why_not=document, **params)["why_not"]
    assert answer["id"] == str(document) and answer["matches"] == (not answer["reasons"])
    return [tuple(reason.values()) for reason in answer["reasons"]]


def test_each_match_names_its_term_and_how_it_was_derived(cluster):
    assert matches(cluster, 2, "Lamp knife") == [
        ("Lamp", "title", "lamps", "form"),
        ("knife", "body", "knives", "form"),
    ]
    assert matches(cluster, 3, "tv") == [("tv", "title", "television", "synonym")]
    assert matches(cluster, 3, "stnad") == [("stnad", "title", "stand", "correction")]
    assert matches(cluster, 3, "oak tele", prefix=True) == [
        ("oak", "body", "oak", "exact"),
        ("tele", "title", "television", "prefix"),
    ]
    assert matches(cluster, 1, "500ml") == [("500ml", "body", "0.5 l", "quantity")]


def test_the_tree_has_idf_weights_closeness_and_boost(cluster):
    (hit,) = cluster.node.search("items", q="brass lamp", explain=True, search_fields="title^5", limit=1)["hits"]
    brass = nodes_of(hit["explain"], "word")[0]
    assert brass["idf"] == pytest.approx(math.log(1 + (5 - 3 + 0.5) / (3 + 0.5)))
    assert [(one["weight"], one["field_weight"]) for one in brass["details"]] == [(1, 5)]
    (close,) = nodes_of(hit["explain"], "closeness")
    assert (close["words"], close["details"][0]["via"]) == ("brass lamp", "adjacent")
    assert nodes_of(hit["explain"], "boost") == [{"type": "boost", "score": 4, "expression": "1 + bids"}]


def test_every_kind_of_hit_is_explained_and_none_is_changed(cluster):
    node = cluster.node
    for params in [{}, {"q": "-oak"}, {"like": 1}, {"q": "lamp", "sort": "price"}, {"q": "lamp zz", "match": "relax"}]:
        hits = node.search("items", explain=True, **params)["hits"]
        assert hits
        for hit in hits:
            assert_adds_up(hit)
            del hit["explain"]
        assert hits == node.search("items", **params)["hits"]
    cursor = node.search("items", q="lamp", limit=1)["next"]
    (second,) = node.search("items", q="lamp", limit=1, cursor=cursor, explain=True)["hits"]
    assert second == node.search("items", q="lamp", explain=True)["hits"][1]
    first = node.search("items", q="lamp", group_by="model", group_hits=2, explain=True)["hits"][0]
    assert len(first["group_hits"]) == 2
    for hit in [first, *first["group_hits"]]:
        assert_adds_up(hit)
    searches = [{"collection": "items", "q": "tv", "explain": True}]
    assert_adds_up(node.request("POST", "/v1/multi-search", {"searches": searches, "merge": True}).json()["hits"][0])


def test_why_not_gives_every_reason(cluster):
    assert reasons(
        cluster,
        3,
        q="brass stand -oak",
        filter="price > 30 and (bids = 1 or bids = 2) AND bids > $n",
        params='{"n": 5}',
        refine="model = 'a'",
    ) == [
        ("missing_word", "brass"),
        ("excluded_word", "oak"),
        ("filter", "price > 30"),
        ("filter", "bids > $n"),
        ("refine", "model = 'a'"),
    ]
    assert reasons(cluster, 3, filter="price > 30 and bids = 1 or bids = 7") == [
        ("filter", "price > 30 and bids = 1 or bids = 7")
    ]
    assert reasons(cluster, 4, q="lamp") == [("expired",)]
    assert reasons(cluster, 4, q="lamp", include_expired=True) == []
    assert reasons(cluster, 1, like=1) == [("like",)]
    assert reasons(cluster, 99) == reasons(cluster, "x") == [("unknown_document",)]
    answer = cluster.node.search("items", q="lamp", why_not=2, explain=True)
    assert answer["why_not"]["explain"] == next(hit["explain"] for hit in answer["hits"] if hit["id"] == "2")


def test_why_not_agrees_with_the_hits(cluster):
    draw = random.Random(1)
    words = ["brass", "lamp", "oak", "-oak", "tv", "the", "knife", "lmap", '"brass lamp"', "zz", "+++"]
    for _ in range(60):
        document = str(draw.randint(1, 5))
        answer = cluster.node.search(
            "items",
            q=" ".join(draw.sample(words, draw.randint(0, 3))),
            match=draw.choice(["all", "any", "relax"]),
            filter=draw.choice(["", "price < 50", "not ends_at > now()"]),
            why_not=document,
        )
        assert answer["why_not"]["matches"] == (document in [hit["id"] for hit in answer["hits"]])


def test_nothing_past_the_scope_is_shown(cluster):
    def as_ann(query):
        return cluster.node.request(
            "GET", f"/v1/collections/items/search?{query}", headers={"Authorization": "Bearer ann"}
        )

    assert as_ann("q=lamp&why_not=5").json()["why_not"] == as_ann("q=lamp&why_not=99").json()["why_not"] | {"id": "5"}
    answer = as_ann("q=brass+oak&match=any&explain=true&why_not=3")
    assert not any(hidden in answer.text for hidden in ("body", "bids", "seller", "confidential"))
    assert [reason["words"] for reason in answer.json()["why_not"]["reasons"]] == ["brass", "oak"]
    brass = nodes_of(answer.json()["hits"][0]["explain"], "word")[0]
    assert brass["idf"] == pytest.approx(math.log(1 + (4 - 2 + 0.5) / (2 + 0.5)))


def test_the_numbers_add_up_under_writes(cluster):
    def bid():
        with cluster.primary.connect() as db:
            for _ in range(150):
                db.execute("update items set bids = bids + 1, body = 'lamp ' || repeat('x ', bids % 7) where id = 5")

    writer = threading.Thread(target=bid)
    writer.start()
    for _ in range(40):
        for hit in cluster.node.search("items", q="brass lamp", explain=True)["hits"]:
            assert_adds_up(hit)
    writer.join()
