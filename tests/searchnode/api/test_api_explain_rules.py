"""What `explain` and `why_not` say of rules, on two columns."""

import math

import pytest

SCHEMA = """
create table items (id int primary key, title text, seller text, price int, cost int, product int);
insert into items values (1, 'lamp', 'ann', 10, 1, 1), (2, 'lamp', 'ann', 20, 2, 1), (3, 'lamp', 'ann', 30, 9, 2),
                         (4, 'sofa', 'ann', 40, 4, 3), (5, 'lamp', 'bob', 50, 5, 4), (6, 'lamp', 'ann', 60, 6, 5),
                         (7, 'sofa', 'bob', 70, 7, 6);
create table rules (id text primary key, query text, context text, pin text[], hide text[], filter text, boost text,
                    redirect text);
insert into rules values ('a', 'lamp', null, '{7, 4}', '{6}', null, null, '/lamps'),
                         ('b', null, 'sale', '{4, 1}', null, 'cost < 8', 'price / 10', null);
create table loose_rules (hide text[], filter text);
insert into loose_rules values ('{5}', 'cost < 8');
"""
CONFIG = """
[collections.items]
table = "items"
boost = "3"
rules_from = "select * from rules"
fields = { title = "text", seller = "keyword", price = "integer", cost = "integer", product = "integer" }
[collections.loose]
table = "items"
rules_from = "select * from loose_rules"
fields = { title = "text", seller = "keyword", price = "integer", cost = "integer" }
[keys.all]
secret = "all"
[keys.ann]
secret = "ann"
filter = "seller = 'ann'"
fields = ["title", "price"]
"""
SALE = {"q": "lamp", "rule_context": "sale"}


@pytest.fixture(scope="module")
def cluster(make_module_cluster):
    cluster = make_module_cluster(CONFIG, SCHEMA, columns=2)
    cluster.key = "all"
    return cluster.start()


def test_a_hit_names_the_rules_that_pin_and_boost_it(cluster):
    answer = cluster.node.search("items", explain=True, **SALE)
    assert answer["rules"] == [
        {"rule": "a", "query": "lamp", "effects": ["pin", "hide", "redirect"]},
        {"rule": "b", "context": "sale", "effects": ["pin", "filter", "boost"]},
    ]
    trees = {hit["id"]: hit["explain"] for hit in answer["hits"]}
    assert list(trees) == list("74152")
    for id, rule in ["7a", "4a", "1b"]:
        assert trees[id]["details"] == [{"type": "rule", "score": trees[id]["score"], "rule": rule, "effect": "pin"}]
    assert trees["5"]["details"][1:] == [
        {"type": "boost", "score": 3, "expression": "3"},
        {"type": "rule", "score": 5, "rule": "b", "effect": "boost", "expression": "price / 10"},
    ]
    for hit in answer["hits"]:
        assert hit["score"] == pytest.approx(math.prod(part["score"] for part in hit["explain"]["details"]))
        assert cluster.node.search("items", why_not=hit["id"], **SALE)["why_not"]["explain"] == hit["explain"]
    assert "rules" not in cluster.node.search("items", **SALE)


def test_pins_are_explained_in_groups_and_only_where_they_apply(cluster):
    grouped = cluster.node.search("items", explain=True, group_by="product", group_hits=2, **SALE)["hits"][2]
    assert [member["explain"]["details"][0]["type"] for member in grouped["group_hits"]] == ["rule", "text"]
    by_price = cluster.node.search("items", q="lamp", sort="price:asc", why_not=4)
    assert by_price["rules"][0]["effects"] == ["hide", "redirect"]
    assert by_price["why_not"]["reasons"] == [{"type": "missing_word", "words": "lamp"}]


def test_why_not_names_the_rule_that_keeps_a_document_out(cluster):
    def reasons(id, **params):
        return cluster.node.search("items", why_not=id, **SALE, **params)["why_not"]["reasons"]

    assert reasons(6) == [{"type": "rule", "rule": "a", "effect": "hide"}]
    assert reasons(3) == [{"type": "rule", "rule": "b", "effect": "filter", "condition": "cost < 8"}]
    assert reasons(4, filter="price < 40") == [{"type": "filter", "condition": "price < 40"}]
    assert reasons(6, rules=False) == []


@pytest.mark.parametrize("collection, rule", [("items", "b"), ("loose", "#1")])
def test_a_rule_gives_nothing_past_the_scope_away(cluster, collection, rule):
    def ask(id):
        body = SALE | {"explain": True, "why_not": id}
        return cluster.node.request(
            "POST", f"/v1/collections/{collection}/search", body, {"Authorization": "Bearer ann"}
        )

    assert ask(3).json()["why_not"]["reasons"] == [{"type": "rule", "rule": rule, "effect": "filter"}]
    assert "cost" not in ask(3).text and '"7"' not in ask(3).text
    assert ask(5).json()["why_not"]["reasons"] == ask(7).json()["why_not"]["reasons"] == [{"type": "unknown_document"}]
