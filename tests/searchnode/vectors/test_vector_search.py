"""Searches by vector agree with a scan of the table, on one column and on several, while rows change."""

import math
import random
from collections import Counter

import pytest
from localcluster import wait_until

from tests.support.live import Live

ADMIN, SHOP, BLIND = "admin-" + 32 * "a", "shop-" + 32 * "s", "blind-" + 32 * "b"
ROWS, DIMENSIONS = 2600, 12  # enough for an index on one column
SCHEMA = """
create table items (
  id int primary key, product int, title text, colour text, price int, ends_at timestamptz, photo real[])
"""
FIELDS = f"""
product = "integer"
title = "text"
colour = "keyword"
price = "integer"
ends_at = "timestamp"
photo = {{ type = "vector", dimensions = {DIMENSIONS} }}
"""
CONFIG = f"""
[keys.admin]
secret = "{ADMIN}"
admin = true
[keys.shop]
secret = "{SHOP}"
filter = "colour = 'red'"
[keys.blind]
secret = "{BLIND}"
fields = ["title"]

[collections.items]
table = "items"
expires = "ends_at"
[collections.items.fields]{FIELDS}
[collections.products]
table = "items"
expires = "ends_at"
distinct = "product"
[collections.products.fields]{FIELDS}
[collections.metrics]
table = "items"
expires = "ends_at"
[collections.metrics.fields]
ends_at = "timestamp"
dot = {{ type = "vector", dimensions = {DIMENSIONS}, column = "photo", metric = "dot" }}
l2 = {{ type = "vector", dimensions = {DIMENSIONS}, column = "photo", metric = "l2" }}
rough = {{ type = "vector", dimensions = {DIMENSIONS}, column = "photo", quantize = true }}
"""


def dot(a, b):
    return sum(x * y for x, y in zip(a, b))


def cosine(a, b):
    return dot(a, b) / math.sqrt(dot(a, a) * dot(b, b))


class Shop:
    def __init__(self, cluster, db):
        self.cluster, self.db, self.dice = cluster, db, random.Random(1)

    def vector(self):
        """Its numbers are floats exactly, and are printed exactly."""
        return [self.dice.randrange(-64, 65) / 16 for _ in range(DIMENSIONS)]

    def put(self, id, **values):
        dice = self.dice
        row = {
            "product": None if dice.random() < 0.05 else dice.randrange(300),
            "title": " ".join(dice.sample(["brass", "lamp", "desk", "oak", "old", "chair", "rug"], 2)),
            "colour": dice.choice(["red", "green", "blue"]),
            "price": dice.randrange(100),
            "ends_at": "2001-01-01" if dice.random() < 0.05 else None,
            "photo": None if dice.random() < 0.05 else self.vector(),
        } | values
        self.db.execute("delete from items where id = %s", [id])
        self.db.execute("insert into items values (%s, %s, %s, %s, %s, %s, %s::float8[])", [id, *row.values()])

    def churn(self):
        with self.db.transaction(), self.db.pipeline():
            for _ in range(10):
                self.put(self.dice.randrange(ROWS))
                self.db.execute(
                    "update items set price = (price + 37) %% 100 where id %% 97 = %s", [self.dice.randrange(97)]
                )
                self.db.execute(
                    "update items set photo = %s::float8[] where id = %s", [self.vector(), self.dice.randrange(ROWS)]
                )

    def nearest(self, vector, where="true", similarity=cosine):
        rows = self.db.execute(
            f"select id, photo, product, colour, price from items"
            f" where photo is not null and ends_at is null and {where}"
        ).fetchall()
        ranked = sorted((-similarity(vector, photo), id, *rest) for id, photo, *rest in rows)
        names = ["id", "similarity", "product", "colour", "price"]
        return [dict(zip(names, [str(id), -minus, *rest])) for minus, id, *rest in ranked]

    def post(self, collection="items", key=ADMIN, **body):
        body |= {"after": "now", "timeout_ms": 60_000}
        headers = {"Authorization": f"Bearer {key}"}
        return self.dice.choice(self.cluster.nodes).request(
            "POST", f"/v1/collections/{collection}/search", body, headers
        )

    def ask(self, *args, **body):
        answer = self.post(*args, **body)
        assert answer.status == 200, answer.text
        return answer.json()

    def pages(self, *args, **body):
        hits, page = [], {"next": ""}
        while page["next"] is not None:
            page = self.ask(*args, cursor=page["next"], **body)
            hits += page["hits"]
        return hits


@pytest.fixture(scope="module", params=[1, 3], ids=["1 column", "3 columns"])
def shop(request, make_module_cluster):
    cluster = make_module_cluster(CONFIG, SCHEMA, columns=request.param)
    cluster.key = ADMIN
    with cluster.primary.connect() as db:
        made = Shop(cluster, db)
        with db.transaction(), db.pipeline():
            for id in range(ROWS):
                made.put(id)
        cluster.start()
        yield made
    cluster.stop()


def ids(hits):
    return [hit["id"] for hit in hits]


@pytest.mark.parametrize("where", ["true", "price < 50", "price < 3", "colour = 'red' AND NOT price > 20", "price < 0"])
def test_the_nearest_pass_the_filter_and_are_what_is_counted(shop, where):
    found = 0
    for _ in range(3):
        shop.churn()
        vector = shop.vector()
        expected = shop.nearest(vector, where)[:100]
        answer = shop.ask(vector=vector, filter=where, exact=True, facets="colour", aggregates="sum(price)")
        assert ids(answer["hits"]) == ids(expected[:10]) and answer["total"] == len(expected)
        for hit, row in zip(answer["hits"], expected):
            assert hit["score"] == hit["similarity"] == pytest.approx(row["similarity"], abs=1e-6)
        counts = {bucket["value"]: bucket["count"] for bucket in answer["facets"]["colour"]}
        assert counts == Counter(row["colour"] for row in expected)
        assert (answer["aggregates"]["sum(price)"] or 0) == sum(row["price"] for row in expected)
        found += len(set(ids(expected[:10])) - set(ids(shop.ask(vector=vector, filter=where, total="none")["hits"])))
    assert found <= 2, "too many were missed"


def test_other_metrics_and_quantized_vectors(shop):
    vector = shop.vector()
    for field, similarity in [("dot", dot), ("l2", lambda a, b: 1 / (1 + math.dist(a, b))), ("rough", cosine)]:
        hits = shop.ask("metrics", vector=vector, vector_field=field, exact=True)["hits"]
        expected = [row["similarity"] for row in shop.nearest(vector, similarity=similarity)[:10]]
        assert [hit["score"] for hit in hits] == pytest.approx(expected, abs=0.005 if field == "rough" else 1e-6)


def test_paging_sorting_boosts_and_refines_work_on_the_neighbours(shop):
    search = {"vector": shop.vector(), "exact": True, "neighbours": 60}
    expected = shop.nearest(search["vector"])[:60]
    for total in ["exact", "none"]:
        assert ids(shop.pages(limit=17, total=total, **search)) == ids(expected)
        assert ids(shop.ask(offset=55, total=total, **search)["hits"]) == ids(expected[55:])
    assert ids(shop.ask(vector=search["vector"], exact=True, offset=200)["hits"]) == ids(
        shop.nearest(search["vector"])[200:210]
    )
    by_price = sorted(expected, key=lambda row: (row["price"], int(row["id"])))
    assert ids(shop.pages(sort="price", limit=25, **search)) == ids(by_price)
    boosted = sorted(expected, key=lambda row: -row["similarity"] * (1 + row["price"]))
    assert ids(shop.ask(boost="1 + price", **search)["hits"]) == ids(boosted[:10])
    refined = shop.ask(refine="colour = 'red'", facets="colour", limit=60, **search)
    assert ids(refined["hits"]) == ids(row for row in expected if row["colour"] == "red")
    assert sum(bucket["count"] for bucket in refined["facets"]["colour"]) == 60
    other = shop.post(**search | {"vector": shop.vector()}, cursor=shop.ask(**search)["next"])
    assert other.json()["code"] == "invalid_cursor"


def test_min_similarity_takes_all_that_are_near_enough(shop):
    vector = shop.vector()
    expected = [row for row in shop.nearest(vector) if row["similarity"] >= 0.4]
    answer = shop.ask(vector=vector, min_similarity=0.4, exact=True, limit=1000)
    assert ids(answer["hits"]) == ids(expected) and answer["total"] == len(expected) > 100
    assert shop.ask(vector=vector, min_similarity=0.4)["total"] >= 0.9 * len(expected)
    assert shop.ask(vector=vector, min_similarity=0.9999)["total"] == 0


def test_distinct_counts_products(shop):
    shop.churn()
    vector = shop.vector()
    groups = {}
    for row in shop.nearest(vector):
        product = row["id"] if row["product"] is None else row["product"]
        if product not in groups and len(groups) == 200:
            break
        groups.setdefault(product, []).append(row["id"])
    search = {"vector": vector, "exact": True, "neighbours": 200, "group_hits": 50}
    assert shop.ask("products", **search)["total"] == 200
    assert [ids(hit["group_hits"]) for hit in shop.pages("products", limit=70, **search)] == list(groups.values())


def test_like_takes_the_document_s_vector(shop):
    [(id, photo)] = shop.db.execute("select id, photo from items where photo is not null limit 1").fetchall()
    hits = shop.pages(like=id, semantic=1, exact=True, neighbours=20, limit=15)
    assert ids(hits) == ids(shop.nearest(photo, f"id <> {id}")[:20])
    assert ids(shop.ask(like=id, semantic=0.99, exact=True)["hits"])[0] == hits[0]["id"]
    [(bare,)] = shop.db.execute("select id from items where photo is null limit 1").fetchall()
    answer = shop.ask(like=bare, semantic=1)
    assert answer["hits"] == shop.ask(like=bare)["hits"] and "no vector" in answer["semantic"]["reason"]


def test_a_key_sees_only_its_scope(shop):
    vector = shop.vector()
    answer = shop.ask(key=SHOP, vector=vector, exact=True)
    assert ids(answer["hits"]) == ids(shop.nearest(vector, "colour = 'red'")[:10]) and answer["total"] == 100
    assert "has no vector field" in shop.post(key=BLIND, vector=vector).text
    assert "unknown field" in shop.post(key=BLIND, vector=vector, vector_field="photo").text


def test_a_hybrid_search_adds_the_neighbours_to_the_words(shop):
    shop.churn()
    search = {"q": "brass lamp -rug", "filter": "price < 60", "exact": True}
    vector = shop.vector()
    near = shop.nearest(vector, "price < 60")[:100]
    any_word = {hit["id"]: hit["score"] for hit in shop.pages(match="any", limit=1000, **search)}
    matching = set(ids(shop.pages(limit=1000, **search)))
    rugs = set(ids(shop.pages(q="rug", limit=1000)))
    [best] = shop.ask(match="any", limit=1, explain=True, **search)["hits"]
    words = [part for part in best["explain"]["details"][0]["details"] if part["type"] == "word"]
    all_words = sum(word["weight"] * word["details"][0]["field_weight"] for word in words if word["details"])
    assert best["score"] >= all_words and sum(bool(word["details"]) for word in words) == 2
    scale = best["score"] * 0.08 * (0.3 / 0.7) ** 2 / (near[0]["similarity"] - near[-1]["similarity"])
    meaning = {row["id"]: (row["similarity"] - near[-1]["similarity"]) * scale for row in near}
    expected = {id: any_word.get(id, 0) + meaning.get(id, 0) for id in (matching | meaning.keys()) - rugs}

    hits = shop.pages(vector=vector, semantic=0.3, limit=45, explain=True, **search)
    assert {hit["id"]: hit["score"] for hit in hits} == pytest.approx(expected, abs=1e-4) and len(hits) == len(expected)
    assert [hit["score"] for hit in hits] == sorted((hit["score"] for hit in hits), reverse=True)
    for hit in hits:
        assert sum(part["score"] for part in hit["explain"]["details"]) == pytest.approx(hit["score"])
    for total in ["exact", "none"]:
        assert ids(shop.ask(vector=vector, semantic=0.3, total=total, **search)["hits"]) == ids(hits[:10])
    assert shop.ask(vector=vector, semantic=0.3, **search)["total"] == len(expected)
    assert shop.ask(vector=vector, semantic=0, **search)["hits"] == shop.ask(**search)["hits"]

    by_meaning = next(id for id in expected if id not in any_word)
    assert shop.ask(vector=vector, why_not=by_meaning, **search)["why_not"]["matches"]
    far = next(row["id"] for row in reversed(shop.nearest(vector, "price < 60")) if row["id"] not in matching)
    assert {"type": "too_far"} in shop.ask(vector=vector, why_not=far, **search)["why_not"]["reasons"]


@pytest.mark.parametrize("q", ["WH-1000XM4", "sony wh1000xm4", "1000xm4 headphones"])
@pytest.mark.parametrize("match", ["all", "any"])
def test_an_exact_model_number_comes_first(shop, q, match):
    vector = shop.vector()
    long_title = "Sony WH-1000XM4 headphones, boxed, with a case, two cables, an adapter and the receipt"
    shop.put(9001, title=long_title, photo=[-number for number in vector], ends_at=None)
    shop.put(9002, title="Sony WH-1000XM5 headphones", photo=vector, ends_at=None)
    assert ids(shop.ask(q=q, vector=vector, semantic=0.9, match=match, limit=2)["hits"]) == ["9001", "9002"]
    shop.db.execute("delete from items where id > 9000")


def test_a_live_search_follows_vectors_and_prices(shop):
    vector = shop.vector()
    search = {"vector": str(vector), "filter": "price < 50", "neighbours": 3, "exact": "true"}

    def follows(live):
        expected = ids(shop.nearest(vector, "price < 50")[:3])
        assert live.until(lambda answer: ids(answer["hits"]) == expected)
        return expected

    with Live(shop.cluster.node, key=ADMIN, **search) as live:
        follows(live)
        shop.put(9003, photo=vector, price=1, ends_at=None)
        assert follows(live)[0] == "9003"
        shop.db.execute("update items set price = 70 where id = 9003")
        first, *_ = follows(live)
        shop.db.execute(f"update items set photo = null where id = {first}")
        assert first not in follows(live)


@pytest.mark.parametrize(
    "parameters, message",
    [
        ({"vector": [1, 2]}, "has 2 dimensions, not 12"),
        ({"vector": [0] * DIMENSIONS}, "all zeros"),
        ({"vector": ["NaN"] * DIMENSIONS}, "has a NaN"),
        ({"vector": [1e300] * DIMENSIONS}, "the limit is"),
        ({"vector": [1, None]}, "vector[1] is not a number"),
        ({"vector": {"a": 1}}, "must be an array"),
        ({"vector": "[1, 2"}, "vector"),
        ({"vector": [1], "vector_field": "title"}, "needs a vector field"),
        ({"vector": [1], "collection": "metrics"}, "vector_field must say which"),
        ({"vector": [1], "like": "1"}, "only one"),
        ({"q": "lamp", "semantic": 1.5}, "from 0 to 1"),
        ({"q": "lamp", "semantic": 0.5}, "no vector field with an embedder"),
        ({"neighbours": 0}, "from 1 to 10000"),
        ({"sort": "photo"}, "cannot be sorted by"),
        ({"filter": "photo = 1"}, "search it with vector"),
        ({"facets": "photo"}, "photo"),
    ],
)
def test_refusals_name_the_cause(shop, parameters, message):
    answer = shop.post(**parameters)
    assert answer.status == 400 and message in answer.json()["detail"]


def test_a_restart_takes_the_index_from_the_checkpoint(make_cluster, tmp_path):
    cluster = make_cluster(f'[collections.items]\ntable = "items"\n[collections.items.fields]{FIELDS}', SCHEMA)
    cluster.primary.sql(
        f"""insert into items (id, photo)
          select id, array(select sin(id * i * i) from generate_series(1, {DIMENSIONS}) i)
            from generate_series(1, {ROWS}) id"""
    )
    cluster.start(replicas=0).start_node(0, "--data-dir", tmp_path)
    cluster.sync()
    vector = ",".join(map(str, range(DIMENSIONS)))
    before = cluster.node.search("items", vector=vector)["hits"]
    wait_until(lambda: next(tmp_path.glob("*.checkpoint"), None), "a checkpoint")
    cluster.node.stop()
    cluster.node.start()
    cluster.sync()
    assert cluster.node.search("items", vector=vector)["hits"] == before and len(before) == 10
    assert cluster.node.metric("freshet_subscribe_loads_total") == 0
