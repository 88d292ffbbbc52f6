"""On real auctions, filters, sorts, facets and groups agree with SQL."""

import json

import pytest

SCHEMA = """
create table items (
  id bigint primary key, title text, description text, category text collate "C", seller_id int, currency text,
  start_price numeric(12, 2), price numeric(12, 2), buy_now_price numeric(12, 2), bid_count int,
  country text collate "C",
  lat float8, lon float8, starts_at timestamptz, ends_at timestamptz)
"""
CONFIG = """
[collections.items]
table = "items"
[collections.items.fields]
title = "text"
category = "path"
seller_id = "integer"
price = "decimal"
buy_now_price = "decimal"
bid_count = "integer"
country = "keyword"
lat = "float"
location = "geo"
ends_at = "timestamp"
"""
METRES = """2 * 6371008.8 * asin(sqrt(sin(radians(lat - 40.7) / 2) ^ 2
            + cos(radians(lat)) * cos(radians(40.7)) * sin(radians(lon + 74) / 2) ^ 2))"""
# A filter, and what SQL says for it where that differs.
FILTERS = {
    "price >= 0": None,
    "price BETWEEN 9.99 AND 25 AND bid_count > 0": None,
    "buy_now_price IS NULL AND NOT country IN ('USA', 'Canada')": None,
    "NOT buy_now_price < 20.005": None,
    "NOT (buy_now_price > 50 OR lat < 35)": None,
    "buy_now_price <> 9.99 OR country >= 'United'": None,
    "country NOT IN ('USA', NULL) OR bid_count > 10": None,
    "ends_at < '2001-12-15 12:00+01' AND buy_now_price IS DISTINCT FROM 12": None,
    "category UNDER 'Collectibles > Pop Culture'": "category || ' > ' like 'Collectibles > Pop Culture > %'",
    "location WITHIN 300 km OF (40.7, -74)": f"{METRES} <= 300000",
    "NOT location WITHIN 3000 km OF (40.7, -74)": f"not {METRES} <= 3000000",
}
SORTS = {
    "price:desc": "price desc",
    "buy_now_price:desc,ends_at:asc": "buy_now_price desc nulls last, ends_at",
    "country:desc,lat:asc": "country desc nulls last, lat",
    "location(40.7,-74):asc": METRES,
}


@pytest.fixture(scope="module")
def cluster(make_module_cluster, shared):
    made = make_module_cluster(CONFIG, SCHEMA, columns=3)
    made.ctl("import", shared / "data/ebay-2001/items.csv", "--table", "items")
    return made.start()


def rows(cluster, query):
    """Each as a list, with numbers as JSON has them."""
    return [
        list(row.values())
        for row in json.loads(cluster.primary.value(f"select coalesce(json_agg(r)::text, '[]') from ({query}) r"))
    ]


def counts(cluster, value, where, counted="*"):
    query = f"select {value} as value, count({counted}) from items where ({where}) and {value} is not null"
    return rows(cluster, f"{query} group by 1 order by 2 desc, 1 limit 20")


def buckets(answer, name):
    return [[bucket["value"], bucket["count"]] for bucket in answer["facets"][name]]


@pytest.mark.parametrize("filter", FILTERS)
def test_hits_and_their_order(cluster, filter):
    for sort, order in SORTS.items():
        expected = rows(
            cluster, f"select id::text as hit from items where {FILTERS[filter] or filter} order by {order}, id"
        )
        found, page = [], {"next": ""}
        while page["next"] is not None:
            page = cluster.node.search("items", filter=filter, sort=sort, fields="", limit=1000, cursor=page["next"])
            found += [[hit["id"]] for hit in page["hits"]]
        assert expected and (found, page["total"]) == (expected, len(expected)), sort


@pytest.mark.parametrize("filter", FILTERS)
def test_facets(cluster, filter):
    where = FILTERS[filter] or filter
    facets = "country,seller_id,buy_now_price(10,50),category,category(under='Collectibles') AS sub"
    answer = cluster.node.search("items", filter=filter, facets=facets, stats="buy_now_price")
    assert buckets(answer, "country") == counts(cluster, "country", where)
    assert buckets(answer, "seller_id") == counts(cluster, "seller_id", where)
    assert buckets(answer, "category") == counts(cluster, "split_part(category, ' > ', 1)", where)
    level = "substring(category from '^(Collectibles > (?:(?! > ).)*)')"
    assert buckets(answer, "sub") == counts(cluster, level, where)
    ranges = ", ".join(
        f"count(*) filter (where width_bucket(buy_now_price, '{{10,50}}') = {n}) as n{n}" for n in range(3)
    )
    expected = rows(cluster, f"select {ranges}, min(buy_now_price), max(buy_now_price) from items where {where}")
    stats = answer["stats"]["buy_now_price"]
    assert [
        [bucket["count"] for bucket in answer["facets"]["buy_now_price"]] + [stats["min"], stats["max"]]
    ] == expected


@pytest.mark.parametrize("field", ["seller_id", "buy_now_price", "category"])
def test_groups(cluster, field):
    where = "bid_count > 0"
    heads = f"""select distinct on ({field}) id, price, count(*) over (partition by {field}) as size
                from items where {where} order by {field}, price desc, id"""
    expected = rows(cluster, f"select id::text as hit, size from ({heads}) heads order by price desc, id")
    answer = cluster.node.search(
        "items", filter=where, group_by=field, sort="price:desc", offset=5, limit=50, facets="country"
    )
    assert [[hit["id"], hit["group_count"]] for hit in answer["hits"]] == expected[5:55]
    assert answer["total"] == len(expected)
    assert buckets(answer, "country") == counts(cluster, "country", where, f"distinct coalesce({field}::text, '')")


def test_a_refine_leaves_its_own_facet_alone(cluster):
    refines = ["country IN ('Canada', 'Atlantis')", "price < 10"]
    answer = cluster.node.search("items", refine=refines, facets="country,bid_count")
    assert buckets(answer, "country") == counts(cluster, "country", refines[1]) + [["Atlantis", 0]]
    assert buckets(answer, "bid_count") == counts(cluster, "bid_count", " and ".join(refines))
