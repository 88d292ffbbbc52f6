"""CASE in a boost and in a sort gives what it gives in PostgreSQL."""

import pytest

ADMIN, NARROW = "admin-" + 32 * "a", "narrow-" + 32 * "n"
SCHEMA = """
create table items (id int primary key, title text, brand text, stock int, "case" int, ends_at timestamptz);
insert into items select id, 'lamp', (array['a', 'b', 'then', null])[1 + id % 4], nullif(id % 7, 3), id % 3,
                         now() + (id % 5 - 2.5) * interval '1 day'
from generate_series(1, 3000) id
"""
CONFIG = f"""
[keys.admin]
secret = "{ADMIN}"
admin = true
[keys.narrow]
secret = "{NARROW}"
fields = ["title", "stock"]
[collections.items]
table = "items"
boost = "CASE WHEN brand = 'b' THEN 3 END"
fields = {{ title = "text", brand = "keyword", stock = "integer", case = "integer", ends_at = "timestamp" }}
"""


@pytest.fixture(scope="module")
def cluster(make_module_cluster):
    made = make_module_cluster(CONFIG, SCHEMA, columns=2)
    made.key = ADMIN
    return made.start()


@pytest.mark.parametrize(
    "formula",
    [
        "CASE WHEN brand = 'then' THEN 2 ELSE 1 END",
        "case when stock = 0 then 0.25 when brand in ('a', 'b') and not stock > 4 then 1 + stock end",
        "2 * CASE WHEN ends_at > now() THEN CASE WHEN stock IS NULL THEN 9 ELSE stock END ELSE NULL END",
        "CASE brand WHEN 'a' THEN 0.5 WHEN 'b' THEN 0.25 END",
        'CASE WHEN stock BETWEEN 5 AND 6 THEN 4 + "case" ELSE 0 END',
    ],
)
def test_case_agrees_with_postgresql(cluster, formula):
    best = cluster.primary.sql(f"select id::text, coalesce({formula}, 1)::float8 from items order by 2 desc, items.id")
    hits = cluster.node.search("items", boost=formula, limit=1000, fields="")["hits"]
    assert [(hit["id"], hit["score"]) for hit in hits] == best[:1000]
    assert cluster.node.ids("items", q="lamp", boost=formula, total="none") == [id for id, _ in best[:10]]
    ordered = cluster.primary.sql(f"select id::text from items order by {formula}, items.id limit 40")
    first = cluster.node.search("items", sort=f"{formula}:asc", limit=20)
    second = cluster.node.search("items", sort=f"{formula}:asc", limit=20, cursor=first["next"])
    assert [(hit["id"],) for hit in first["hits"] + second["hits"]] == ordered


def test_parameters_and_a_field_named_case(cluster):
    assert cluster.node.ids("items", boost="CASE WHEN _id IN $seen THEN 5 END", params='{"seen": [77]}')[0] == "77"
    assert cluster.node.ids("items", boost="case * 2", sort="case desc", limit=2) == ["2", "5"]


def test_a_condition_gives_no_hidden_field_away(cluster):
    assert cluster.node.search("items")["hits"][0]["score"] == 3
    cluster.node.key = NARROW
    try:
        assert cluster.node.search("items")["hits"][0]["score"] == 1
        for parameter in ["boost", "sort"]:
            answer = cluster.node.get("/v1/collections/items/search", **{parameter: "CASE WHEN brand = 'b' THEN 2 END"})
            assert answer.status == 400 and "unknown field" in answer.text
    finally:
        cluster.node.key = ADMIN


@pytest.mark.parametrize(
    "boost, message",
    [
        ("CASE WHEN stock > 1 THEN 2", "END"),
        ("CASE WHEN stock > 1", "THEN"),
        ("CASE WHEN THEN 1 END", "a condition"),
        ("CASE WHEN brnd = 'a' THEN 1 END", "brand"),
        ("CASE " + 300 * "WHEN stock = 1 THEN NULL " + "END", "256 terms"),
    ],
    ids=range(5),
)
def test_refusals_name_the_cause(cluster, boost, message):
    answer = cluster.node.request("POST", "/v1/collections/items/search", {"boost": boost})
    assert answer.status == 400 and message in answer.json()["detail"]
