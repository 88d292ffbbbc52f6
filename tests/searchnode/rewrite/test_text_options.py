"""The options of fields that `q` searches, and `match=relax`, from PostgreSQL to HTTP."""

import shutil

import pytest

from localcluster import wait_until

SCHEMA = """
create table products (id int primary key, title text, body text, colour text, tags text[], category text,
                       specifics jsonb, sku text, price int);
insert into products values
  (1, 'Rain jacket', '<p>Keeps you <b>dry</b> &amp; warm</p><a target="_blank">More</a>', 'Red', '{light,"sky blue"}',
   'Sport > Hiking', '{"material": "nylon", "lined": true}', 'RJ-884213-M', 50),
  (2, 'Wool jacket', '<p>Archery target</p>', 'Blue', '{warm,sky,blue}', 'Fashion', '{"material": "wool"}', 'WJ1', 90),
  (3, 'Red scarf', null, 'Green', null, null, null, null, 10);
"""
CONFIG = """
[collections.products]
table = "products"
language = "en-GB"
[collections.products.fields]
title = { type = "text", weight = 3 }
body = { type = "text", html = true }
colour = { type = "keyword", searchable = true, weight = 2 }
tags = { type = "keyword", searchable = true }
category = { type = "path", searchable = true }
specifics = { type = "attributes", searchable = true }
sku = { type = "keyword", searchable = true, infix = true }
price = "integer"
"""
GERMAN = '[collections.products]\ntable = "products"\nlanguage = "de"\nfields = { title = "text" }\n'


@pytest.fixture(scope="module")
def node(make_module_cluster):
    return make_module_cluster(CONFIG, SCHEMA, columns=2).start().node


def test_searchable_values_are_found_by_their_words(node):
    for q, ids in [("red jacket", ["1"]), ("hike", ["1"]), ("nylon", ["1"]), ("8421", ["1"]), ('"sky blue"', ["1"])]:
        assert node.ids("products", q=q) == ids, q
    assert node.ids("products", q="material", typos="off") == []
    assert node.ids("products", q="red") == ["3", "1"]
    assert node.ids("products", q="red", search_fields="colour") == ["1"]
    answer = node.search("products", q="jacket", facets="colour", filter="colour != 'Blue'", sort="colour")
    assert answer["facets"]["colour"] == [{"value": "Red", "count": 1}]


def test_highlights_have_visible_text_and_the_shape_of_the_value(node):
    (hit,) = node.search("products", q="dry light nylon", highlight="body,tags,specifics", snippet="body:3")["hits"]
    assert hit["highlight"] == {
        "body": "Keeps you <mark>dry</mark> &amp; warm More",
        "tags": ["<mark>light</mark>", "sky blue"],
        "specifics": {"material": "<mark>nylon</mark>", "lined": "true"},
    }
    assert hit["snippet"]["body"] == "Keeps you <mark>dry</mark> …"
    assert hit["doc"]["body"].startswith("<p>")
    assert node.ids("products", q="target") == ["2"]


def test_a_changed_keyword_is_searched_at_once_and_after_a_restart(make_cluster):
    cluster = make_cluster(CONFIG, SCHEMA)
    cluster.ctl("init")
    cluster.start_feeder()
    cluster.start_node(0, "--data-dir", cluster.directory / "node")
    cluster.sync()
    cluster.primary.sql("update products set colour = 'Purple', price = 40 where id = 1")
    cluster.sync()
    for _ in range(2):
        assert cluster.node.ids("products", q="purple jacket", filter="colour = 'Purple' AND price = 40") == ["1"]
        assert cluster.node.ids("products", q="red") == ["3"]
        cluster.node.stop()
        cluster.node.start()
        cluster.node.wait_ready()


def test_an_answer_says_what_was_corrected_and_dropped(node):
    assert not {"dropped", "corrections", "corrected_q"} & set(node.search("products", q="jacket", match="relax"))
    answer = node.search("products", q="Jakcet Zzyzx", match="relax", limit=1, sort="price")
    assert (answer["total"], answer["dropped"], answer["corrected_q"]) == (2, ["Zzyzx"], "jacket Zzyzx")
    assert answer["corrections"] == [{"from": "Jakcet", "to": "jacket"}]
    assert node.ids("products", q="Jakcet Zzyzx", match="relax", sort="price", cursor=answer["next"]) == ["2"]


def test_relaxing_heeds_the_filter(node):
    answer = node.search("products", q="wool jacket", match="relax", filter="price < 60", limit=0)
    assert (answer["total"], answer["dropped"]) == (1, ["wool"])


def test_instantsearch_removes_words(node):
    request = {"indexName": "products", "query": "scraf <wool", "removeWordsIfNoResults": "lastWords"}
    (result,) = node.request("POST", "/1/indexes/*/queries", {"requests": [request]}).json()["results"]
    assert [hit["objectID"] for hit in result["hits"]] == ["3"]
    assert (result["parsedQuery"], result["queryAfterRemoval"]) == ("scarf <wool", "scraf &lt;<em>wool</em>")


def test_scaffold_sees_markup(make_cluster):
    cluster = make_cluster(CONFIG, SCHEMA + "update products set title = 'Size <M> jacket, a < b' where id = 2")
    lines = cluster.ctl("scaffold", cluster.primary.url, "products").stdout.splitlines()
    assert [line for line in lines if "html" in line] == ['body = { type = "text", html = true }']


def test_a_missing_dictionary_names_its_package_and_another_shows_in_status(make_cluster, tmp_path):
    cluster = make_cluster(GERMAN, SCHEMA).start()
    cluster.env["DICPATH"] = str(tmp_path)
    assert "install the package hunspell-de-de" in cluster.ctl("init", check=False).stderr
    other = cluster.start_node(0)
    wait_until(lambda: "install the package hunspell-de-de" in cluster.ctl("status", check=False).stdout)

    shutil.copy("/usr/share/hunspell/de_DE.aff", tmp_path)
    (tmp_path / "words").write_text("1\nJacke\n")
    (tmp_path / "words").rename(tmp_path / "de_DE.dic")
    other.wait_ready()
    wait_until(lambda: "analyse text differently" in cluster.ctl("status", check=False).stdout)


def test_a_request_has_weights_of_its_own(node):
    def scores(fields):
        return {hit["id"]: hit["score"] for hit in node.search("products", q="red", search_fields=fields)["hits"]}

    usual = scores("*")
    assert list(usual) == ["3", "1"] and scores("title^3,colour") == usual
    assert list(scores("*,colour^20")) == ["1", "3"]
    assert scores("title^1.5,colour") == pytest.approx({"3": usual["3"] / 2, "1": usual["1"]})
    for wrong, cause in [("title^0", "from 0.001 to 1000"), ("title^", "a number"), ("price^2", "takes text fields")]:
        assert cause in node.get("/v1/collections/products/search", search_fields=wrong).json()["detail"]
