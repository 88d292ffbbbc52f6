"""Variants, tidy keywords and the parts of an answer, by example. The random tests are in coordinate/."""

import gzip
import json
import subprocess
import tomllib
from decimal import Decimal

import pytest

from tests.support.live import Live

ADMIN, NARROW = "admin-" + 32 * "a", "narrow-" + 32 * "n"
FILLER = "Lorem ipsum dolor sit amet, consetetur sadipscing elitr, sed diam nonumy eirmod tempor. "
SCHEMA = f"""
create extension citext; create extension ltree;
create table variants (
  id int primary key, product int, title text, description text, brand text, vendor citext, colour text, name text,
  category ltree, shelves ltree[], warranty interval, price numeric(8, 2), big bigint, specifics jsonb,
  lat float8, lon float8);
insert into variants values
  (1, 1, 'Wool jacket', 'A jacket. {FILLER} Its <b> lining is wool & so is the jacket itself. {FILLER}', 'Nike', 'Acme',
   'Red', 'Vol 10', 'Top.Science', '{{A.b,C}}', '10 days', 10.50, 9e18,
     '{{"size": "M", "deep": {{"a": [1, "}},"]}}, "n": 1.10}}',
   -17, 178),
  (2, 1, 'Wool jacket', null, 'Nike', 'ACME', 'Blue', 'Vol 2', 'Top.Science.Stars', null, '2 days', 20, 9e18,
   '{{"fits": ["Tall", "Slim"], "size": "L"}}', -14, -172),
  (3, 2, 'Wool coat', '{"这是一段很长的描述" * 9}羊毛外套{"这是一段很长的描述" * 9}', 'NIKE', 'acme', 'red', 'Äpfel',
   'Top.Sciences', null, '90 min', 30, null, null, 48, 11),
  (4, null, 'Wool hat', null, 'nike ', 'Other', 'ÉCRU', 'apple', null, null, null, 5, null, null, null, null),
  (5, null, 'Wool sock', null, 'New Balance', 'Other', 'Redder', 'Zebra', null, null, null, 7, null, null, null, null);
create table posts (id int primary key, title text, price numeric(8, 2));
insert into posts values (1, 'Caring for wool', 8), (2, 'Linen', 1);
"""
CONFIG = f"""
[keys.admin]
secret = "{ADMIN}"
admin = true
[keys.narrow]
secret = "{NARROW}"
fields = ["title", "price"]

[collections.posts]
table = "posts"
fields = {{ title = "text", price = "decimal" }}
[collections.items]
table = "variants"
distinct = "product"
[collections.items.fields]
product = "integer"
title = "text"
description = "text"
brand = {{ type = "keyword", fold = true }}
vendor = "keyword"
exact_vendor = {{ type = "keyword", column = "vendor", fold = false }}
colour = "keyword"
name = {{ type = "keyword", collation = "de" }}
category = "path"
shelves = "path"
warranty = "integer"
price = "decimal"
big = "integer"
specifics = "attributes"
location = "geo"
"""


@pytest.fixture(scope="module")
def cluster(make_module_cluster):
    made = make_module_cluster(CONFIG, SCHEMA, columns=2)
    made.key = ADMIN
    return made.start()


def variants(cluster, **parameters):
    return "".join(cluster.node.ids("items", **{"distinct": False, "sort": "_id"} | parameters))


def post(cluster, path, body):
    answer = cluster.node.request("POST", path, body)
    assert answer.status == 200, answer.text
    return answer.json()


def instant(cluster, **parameters):
    return post(cluster, "/1/indexes/items:_id/query", parameters)


def object_ids(answer):
    return "".join(hit["objectID"] for hit in answer["hits"])


def test_like_offers_other_products_only(cluster):
    assert variants(cluster, like=1, search_fields="title") == "2345"
    assert variants(cluster, like=1, search_fields="title", distinct=True) == "345"
    assert variants(cluster, like=4, search_fields="title", distinct=True) == "135"
    first = cluster.node.search("items", like=2, search_fields="title", sort="price", limit=2)
    assert cluster.node.ids("items", like=2, search_fields="title", sort="price", cursor=first["next"]) == ["3"]


def test_a_live_search_follows_variants_and_aggregates(cluster):
    cluster.sync()
    beyond_the_page = {"distinct": False, "sort": "_id", "limit": 1, "aggregates": "max(price)"}
    with Live(cluster.node, key=ADMIN, group_stats="price", limit=1) as grouped:
        with Live(cluster.node, key=ADMIN, **beyond_the_page) as summed:
            assert grouped.next()[1]["hits"][0]["group_stats"] == {"price": {"min": 10.5, "max": 20}}
            assert summed.next()[1]["aggregates"] == {"max(price)": 30}
            cluster.primary.sql("update variants set price = 99 where id = 2")
            grouped.until(lambda result: result["hits"][0]["group_stats"]["price"]["max"] == 99)
            summed.until(lambda result: result["aggregates"] == {"max(price)": 99})
    cluster.primary.sql("update variants set price = 20 where id = 2")
    cluster.sync()


def test_a_key_that_hides_the_field_still_sees_products(cluster):
    answer = cluster.node.request("POST", "/v1/collections/items/search", {}, {"Authorization": f"Bearer {NARROW}"})
    assert answer.json()["total"] == 4
    assert answer.json()["hits"][0] == {
        "id": "1",
        "score": 1,
        "doc": {"price": 10.5, "title": "Wool jacket"},
        "group_count": 2,
    }


def test_folded_values_make_one_bucket_and_documents_keep_their_own(cluster):
    answer = cluster.node.search("items", distinct=False, facets="brand", refine="brand IN ('nIKe', 'Puma')")
    assert answer["facets"]["brand"] == [
        {"value": "Nike", "count": 4},
        {"value": "New Balance", "count": 1},
        {"value": "Puma", "count": 0},
    ]
    assert [hit["doc"]["brand"] for hit in answer["hits"]] == ["Nike", "Nike", "NIKE", "nike "]


def test_citext_ltree_and_interval_columns(cluster):
    assert (variants(cluster, filter="vendor = 'acme'"), variants(cluster, filter="exact_vendor = 'acme'")) == (
        "123",
        "3",
    )
    assert variants(cluster, filter="category UNDER 'Top.Science'") == "12"
    assert variants(cluster, filter="category UNDER 'Top > Science' AND shelves UNDER 'A'") == "1"
    assert variants(cluster, sort="warranty") == "32145"
    assert variants(cluster, filter="warranty = 5400") == "3"
    assert variants(cluster, sort="name") == "34215"


def test_scaffold_knows_those_types(cluster):
    command = [cluster.programs / "freshetctl", "scaffold", cluster.primary.url, "variants"]
    text = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    fields = tomllib.loads(text)["collections"]["variants"]["fields"]
    assert [fields[name] for name in ("vendor", "category", "shelves", "warranty")] == [
        {"type": "keyword", "fold": True},
        "path",
        "path",
        "float",
    ]
    assert "citext: folded" in text and "in seconds" in text


def test_sums_do_not_overflow_and_are_null_without_values(cluster):
    def aggregates(filter):
        answer = cluster.node.get(
            "/v1/collections/items/search", filter=filter, aggregates="sum(big),avg(price),count(*)"
        )
        return answer.json(parse_float=Decimal)["aggregates"]

    assert aggregates("") == {"sum(big)": 18 * 10**18, "avg(price)": Decimal("14.5"), "count(*)": 5}
    assert aggregates("price > 99") == {"sum(big)": None, "avg(price)": None, "count(*)": 0}


def test_facet_query(cluster):
    def found(text, **more):
        return cluster.node.search("items", facet_query=text, **more)["facets"]

    assert found("brand:NI") == {"brand": [{"value": "Nike", "count": 3}]}
    assert found("brand:bal", facets="brand", facet_limit=1) == {"brand": [{"value": "New Balance", "count": 1}]}
    assert found("colour:ecr") == {"colour": [{"value": "ÉCRU", "count": 1}]}


def test_a_snippet_is_the_best_passage(cluster):
    def snippet(q, id, words):
        answer = cluster.node.search("items", q=q, filter=f"_id = {id}", snippet=f"description:{words}", fields="")
        return answer["hits"][0]["snippet"]["description"]

    assert snippet("wool jacket", 1, 11) == (
        "… Its &lt;b&gt; lining is <mark>wool</mark> &amp; so is the <mark>jacket</mark> itself. …"
    )
    assert snippet("", 1, 3) == "A jacket. Lorem …"
    assert snippet("wool", 2, 3) is None
    assert "<mark>羊毛</mark>" in snippet("羊毛", 3, 6) and len(snippet("羊毛", 3, 6)) < 32


def test_fields_select_members(cluster):
    def selected(fields):
        return cluster.node.get("/v1/collections/items/docs/1", fields=fields).json(parse_float=str)["doc"]

    assert selected("specifics.size,specifics.none,price") == {"specifics": {"size": "M"}, "price": "10.50"}
    assert selected("specifics.deep,specifics.n") == {"specifics": {"n": "1.10", "deep": {"a": [1, "},"]}}}
    assert selected("specifics.size,specifics") == selected("specifics")
    hits = cluster.node.search("items", fields="specifics.size", limit=2)["hits"]
    assert [hit["doc"] for hit in hits] == [{"specifics": {"size": "M"}}, {"specifics": None}]


def test_a_box_may_cross_the_antimeridian(cluster):
    assert variants(cluster, filter="location WITHIN BOX (-20, 170, -10, -170)") == "12"
    assert variants(cluster, filter="location WITHIN BOX ((60, -170), (-20, 170))") == "3"
    assert object_ids(instant(cluster, insideBoundingBox=[[50, 12, 40, 10], [-20, 170, -10, 179]])) == "13"


def test_merge_gives_one_ranking(cluster):
    def merged(items, posts, **more):
        searches = [{"collection": "items", **items}, {"collection": "posts", **posts}]
        return post(cluster, "/v1/multi-search", {"merge": True, "searches": searches, **more})

    by_price = merged({"sort": "price", "facets": "brand"}, {"sort": "price"}, limit=3, offset=1)
    assert [(hit["collection"], hit["id"]) for hit in by_price["hits"]] == [
        ("items", "4"),
        ("items", "5"),
        ("posts", "1"),
    ]
    assert (by_price["total"], by_price["results"][0]["facets"]["brand"][0]["count"]) == (6, 3)
    scores = [hit["score"] for name in ("items", "posts") for hit in cluster.node.search(name, q="wool")["hits"]]
    assert [hit["score"] for hit in merged({"q": "wool"}, {"q": "wool"})["hits"]] == sorted(scores, reverse=True)
    twice = post(cluster, "/v1/multi-search", {"merge": True, "searches": [{"collection": "posts"}] * 2})
    assert [hit["id"] for hit in twice["hits"]] == ["1", "2"]
    mixed = {"merge": True, "searches": [{"collection": "posts"}, {"collection": "items", "sort": "price"}]}
    assert "same types" in cluster.node.request("POST", "/v1/multi-search", mixed).json()["detail"]


def test_instantsearch_distinct(cluster):
    assert [object_ids(instant(cluster, distinct=value)) for value in (None, True, 0, 2)] == [
        "1345",
        "1345",
        "12345",
        "12345",
    ]
    two = instant(cluster, distinct=2, hitsPerPage=1)
    assert ([hit["_distinctSeqID"] for hit in two["hits"]], two["nbHits"]) == ([0, 1], 4)
    counts = [
        instant(cluster, facets="brand", facetingAfterDistinct=after)["facets"]["brand"] for after in (None, True)
    ]
    assert counts == [{"Nike": 4, "New Balance": 1}, {"Nike": 3, "New Balance": 1}]


@pytest.mark.parametrize(
    "filter, expected",
    [
        ("colour:RED", "13"),
        ("colour:-red", "245"),
        ("colour:écru", "4"),
        ("brand:nike", "1234"),
        ("name:ÄPFEL", "3"),
        ("name:apfel", ""),
        ("specifics.fits:tall", "2"),
        ("category.lvl1:top > science", "12"),
    ],
)
def test_instantsearch_ignores_the_case_of_values(cluster, filter, expected):
    assert object_ids(instant(cluster, facetFilters=[filter], distinct=False)) == expected


def test_instantsearch_highlights_numbers_and_members(cluster):
    first, second = (hit["_highlightResult"] for hit in instant(cluster, distinct=False, hitsPerPage=2)["hits"])
    assert [first["price"]["value"], first["specifics"]["size"]["value"], second["specifics"]["size"]["value"]] == [
        "10.5",
        "M",
        "L",
    ]
    assert [fit["value"] for fit in second["specifics"]["fits"]] == ["Tall", "Slim"]


def test_a_body_may_be_gzipped(cluster):
    def send(body, encoding="gzip"):
        return cluster.node.request("POST", "/1/indexes/items/query", body, {"Content-Encoding": encoding})

    packed = gzip.compress(json.dumps({"query": "coat"}).encode())
    assert object_ids(send(packed).json()) == "3"
    assert [send(packed[:-3]).status, send(packed, "br").status, send(gzip.compress(b" " * 2**21)).status] == [
        400,
        400,
        413,
    ]


@pytest.mark.parametrize(
    "parameters, message",
    [
        ({"group_hits": 2, "distinct": False}, "need group_by"),
        ({"group_hits": 100, "limit": 101}, "at most 10000"),
        ({"group_values": "title"}, "has no values to count"),
        ({"aggregates": "sum(brand)"}, "needs a number"),
        ({"aggregates": "median(price)"}, "count, sum, avg, min or max"),
        ({"facets": "price(interval=0)"}, "above 0"),
        ({"facets": "price(interval=0.001)"}, "cannot hold this interval"),
        ({"facets": "warranty(interval=1)"}, "more than 10000 ranges"),
        ({"facet_query": "brand"}, "as in brand:ni"),
        ({"snippet": "description:0"}, "from 1 to 1000 words"),
        ({"sort": "(price * $rate)", "params": '{"rate": "high"}'}, "must be a number"),
    ],
)
def test_refusals_name_the_cause(cluster, parameters, message):
    answer = cluster.node.get("/v1/collections/items/search", **parameters)
    assert (answer.status, message in answer.json()["detail"]) == (400, True), answer.text
