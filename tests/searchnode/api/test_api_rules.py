"""Synonyms and rules in the application's tables."""

import json
import random
import signal

import pytest
from localcluster import wait_until

from tests.support.capture import status
from tests.support.live import Live

SCHEMA = """
create table items (id bigint primary key, title text, colour text, price integer, cost integer, product integer,
                    ends_at timestamptz);
insert into items
select n, case when n <= 30 then 'desk lamp' when n <= 35 then 'television' when n <= 38 then 'tv' else 'sofa' end,
       (array['red', 'blue', 'green'])[n % 3 + 1], n, 100 - n, case when n % 7 <> 0 then n % 10 end,
       case when n = 50 then now() end
from generate_series(1, 50) n;
create table shop_synonyms (id serial primary key, words text[], finds text[]);
create table shop_rules (id serial primary key, query text, contains boolean, context text, starts_at timestamptz,
                         ends_at timestamptz, pin text[], hide text[], filter text, boost text,
                           redirect text, data jsonb);
create table loose_synonyms (words text[]);
create table loose_rules (query text, pin bigint[]);
"""
CONFIG = """
[collections.items]
table = "items"
expires = "ends_at"
synonyms = [["sofa", "couch"]]
synonyms_from = "select words, finds from shop_synonyms"
rules_from = "select * from shop_rules;"
fields = { title = "text", colour = "keyword", price = "integer", cost = "integer", ends_at = "timestamp" }

[collections.variants]
table = "items"
distinct = "product"
synonyms_from = "select * from loose_synonyms"
rules_from = "select * from loose_rules"
fields = { title = "text", colour = "keyword", price = "integer", product = "integer" }

[keys.ops]
secret = "ops-0123456789abcdef"
admin = true

[keys.red]
secret = "red-0123456789abcdef"
collections = ["items"]
filter = "colour = 'red'"
fields = ["title", "price"]
"""
RED = "red-0123456789abcdef"
LAMPS = [str(n) for n in range(1, 31)]


class Shop:
    """Each search waits for the last write, and goes to the next node."""

    def __init__(self, cluster):
        self.cluster = cluster
        self.turn = 0
        self.write(
            "delete from shop_synonyms; delete from shop_rules; delete from loose_synonyms; delete from loose_rules"
        )

    def write(self, statement, params=None):
        self.xid = self.cluster.primary.write(statement, params)

    def rule(self, table="shop_rules", **columns):
        marks = ", ".join(["%s"] * len(columns))
        self.write(f"insert into {table} ({', '.join(columns)}) values ({marks})", list(columns.values()))

    @property
    def node(self):
        self.turn += 1
        return self.cluster.nodes[self.turn % len(self.cluster.nodes)]

    def search(self, q="", collection="items", **params):
        return self.node.search(collection, q=q, after_xid=self.xid, **({"limit": 100, "typos": "off"} | params))

    def ids(self, q="", collection="items", **params):
        return [hit["id"] for hit in self.search(q, collection, **params)["hits"]]

    def pages(self, q, collection="items", **params):
        page = self.search(q, collection, **params)
        ids = [hit["id"] for hit in page["hits"]]
        while page["next"]:
            page = self.search(q, collection, cursor=page["next"], **params)
            ids += [hit["id"] for hit in page["hits"]]
        return ids


@pytest.fixture(scope="module")
def cluster(make_module_cluster):
    cluster = make_module_cluster(CONFIG, SCHEMA, columns=2)
    cluster.key = "ops-0123456789abcdef"
    return cluster.start()


@pytest.fixture
def shop(cluster):
    return Shop(cluster)


def test_synonyms_go_both_ways_or_one_and_follow_their_rows(shop):
    televisions, tvs = {"31", "32", "33", "34", "35"}, {"36", "37", "38"}
    shop.write("insert into shop_synonyms (words) values ('{TV, televisions}')")
    assert set(shop.ids("tv")) == set(shop.ids("television")) == televisions | tvs
    shop.write("update shop_synonyms set words = '{tv, goggle box}', finds = '{television}'")
    assert set(shop.ids("tv")) == set(shop.ids("goggle boxes")) == televisions | tvs
    assert set(shop.ids("television")) == televisions
    assert shop.ids("couch") == shop.ids("sofa") != []
    shop.write("delete from shop_synonyms")
    assert set(shop.ids("tv")) == tvs


def test_tables_without_a_key_are_followed_too_and_nothing_is_scanned(shop, cluster):
    before = cluster.feeders[0].log()
    for words, found in (("{light, lamp}", True), ("{light, sofa}", True), ("{dark, sofa}", False)):
        shop.write(f"delete from loose_synonyms; insert into loose_synonyms values ('{words}'), ('{words}')")
        assert bool(shop.ids("light", "variants")) == found
    shop.rule(query="lamp", pin=["40"])
    shop.rule("loose_rules", query="lamp", pin=[41])
    assert (shop.ids("lamp")[0], shop.ids("lamp", "variants")[0]) == ("40", "41")
    assert "scanned" not in cluster.feeders[0].log().removeprefix(before)
    plan = cluster.ctl("init", "--dry-run").stdout
    assert '{ table = "public.shop_synonyms", key = "id" }' in plan and '"public.loose_rules", ' in plan


@pytest.mark.parametrize(
    "rule, fires, silent",
    [
        (
            {"query": "Desk Lamps"},
            ["desk lamp", " DESK-LAMP ", '"desk lamp"'],
            ["lamp", "red desk lamp", "desk lamp -x", ""],
        ),
        ({"query": "desk lamp", "contains": True}, ["desk lamps", "a red desk lamp -x"], ["lamp desk", "desk -lamp"]),
        ({"query": None}, ["", "sofa"], []),
        ({"query": ""}, ["", " "], ["sofa", "+++"]),
        ({"starts_at": "2020-01-01", "ends_at": "infinity"}, ["sofa"], []),
        ({"starts_at": "2999-01-01"}, [], ["sofa"]),
        ({"ends_at": "2020-01-01"}, [], ["sofa"]),
    ],
)
def test_when_a_rule_fires(shop, rule, fires, silent):
    shop.rule(redirect="/sale", **rule)
    assert [q for q in fires + silent if shop.search(q).get("redirect") == "/sale"] == fires


def test_a_context_limits_a_rule_and_rules_can_be_turned_off(shop):
    shop.rule(context="lighting", hide=["1"])
    assert shop.ids("lamp") == shop.ids("lamp", rule_context="garden") == LAMPS
    assert shop.ids("lamp", rule_context=["garden", "lighting"]) == LAMPS[1:]
    assert shop.ids("lamp", rule_context="lighting", rules=False) == LAMPS


def test_pins_lead_by_relevance_and_pass_filter_scope_and_expiry(shop):
    shop.rule(query="lamp", pin=["50", "45", "999", "7", "40", "45", "41"], hide=["41", "2"])
    rest = [id for id in LAMPS if id not in ("2", "7")]
    answer = shop.search("lamp", facets="colour")
    assert [hit["id"] for hit in answer["hits"]] == ["45", "7", "40"] + rest and answer["total"] == 31
    assert {bucket["value"]: bucket["count"] for bucket in answer["facets"]["colour"]} == {
        "red": 11,
        "blue": 11,
        "green": 9,
    }
    assert shop.ids("lamp", filter="price < 44")[:3] == ["7", "40", "1"]
    assert shop.ids("lamp", include_expired=True)[0] == "50"
    assert shop.ids("lamp", sort="price:desc") == [id for id in reversed(LAMPS) if id != "2"]
    scoped = shop.node.request(
        "GET", "/v1/collections/items/search?q=lamp&limit=2", headers={"Authorization": f"Bearer {RED}"}
    )
    assert [hit["id"] for hit in scoped.json()["hits"]] == ["45", "3"]


@pytest.mark.parametrize("collection", ["items", "variants"])
def test_random_pins_agree_with_a_model_in_hits_totals_facets_and_pages(shop, cluster, collection):
    rows = cluster.primary.sql(
        "select id::text, title, colour, product from items where id <> 50 or %s order by items.id",
        [collection == "variants"],
    )
    chance = random.Random(collection)
    for _ in range(12):
        pins = chance.sample(range(1, 56), chance.choice((1, 3, 12)))
        q, colour = chance.choice(("lamp", "tv", "")), chance.choice((None, "red"))
        shop.write("delete from shop_rules; delete from loose_rules")
        shop.rule(*["loose_rules"] * (collection == "variants"), query=q, pin=pins)
        rank = {str(id): place for place, id in enumerate(pins)}
        matches = sorted(
            (row for row in rows if row[0] in rank or q in row[1].split() + [""]), key=lambda row: rank.get(row[0], 99)
        )
        groups, counts = {}, {}
        for id, _, its_colour, product in matches:
            group = product if collection == "variants" and product is not None else f"alone {id}"
            counts.setdefault(its_colour, set()).add(group)
            if colour in (None, its_colour):
                groups.setdefault(group, []).append(id)
        expected = [members[0] for members in groups.values()]
        params = {"refine": f"colour = '{colour}'"} if colour else {}
        answer = shop.search(q, collection, facets="colour", **params)
        assert ([hit["id"] for hit in answer["hits"]], answer["total"]) == (expected, len(expected)), (q, pins)
        shown = {bucket["value"]: bucket["count"] for bucket in answer["facets"]["colour"] if bucket["count"]}
        assert shown == {value: len(members) for value, members in counts.items()}
        assert shop.pages(q, collection, limit=4, total="none", **params) == expected
        assert shop.ids(q, collection, offset=2, limit=3, **params) == expected[2:5]
        if collection == "variants":
            hits = shop.search(q, collection, group_hits=9, total="none", **params)["hits"]
            assert [[member["id"] for member in hit["group_hits"]] for hit in hits] == list(groups.values())


def test_filters_and_boosts_are_added_and_give_no_hidden_field_away(shop):
    shop.rule(query="lamp", filter="cost > 80", boost="price")
    shop.rule(boost="2")
    plain = shop.search("lamp", rules=False)["hits"][0]["score"]
    hits = shop.search("lamp", filter="price > 16", boost="10")["hits"]
    assert [(hit["id"], hit["score"]) for hit in hits] == [
        (str(n), pytest.approx(plain * n * 20)) for n in (19, 18, 17)
    ]
    shop.write("update shop_rules set boost = 'cost' where query = 'lamp'")
    scoped = shop.node.request(
        "GET", f"/v1/collections/items/search?q=lamp&after_xid={shop.xid}", headers={"Authorization": f"Bearer {RED}"}
    ).json()
    assert scoped["total"] == 6 and len({hit["score"] for hit in scoped["hits"]}) == 1


def test_redirect_and_data_come_from_the_most_specific_rule_and_reach_instantsearch(shop):
    shop.rule(redirect="/all", data=json.dumps({"banner": "All", "footer": [1, 2.50, None]}))
    shop.rule(query="lamp", context="home", pin=["40"], redirect="/lamps", data=json.dumps({"banner": "Lamps"}))
    answer = shop.search("lamp", rule_context="home")
    assert (answer["redirect"], answer["data"]) == ("/lamps", {"banner": "Lamps", "footer": [1, 2.5, None]})

    def instant(**params):
        request = {"indexName": "items", "query": "lamp", "after_xid": shop.xid} | params
        return shop.node.request("POST", "/1/indexes/*/queries", {"requests": [request]}).json()["results"][0]

    for contexts in ({"ruleContexts": ["home"]}, {"params": "ruleContexts=%5B%22home%22%5D"}):
        result = instant(**contexts)
        assert (result["hits"][0]["objectID"], result["nbHits"]) == ("40", 31)
        assert result["renderingContent"] == {"redirect": {"url": "/lamps"}}
        assert [data["banner"] for data in result["userData"]] == ["Lamps", "All"]
    assert {"userData", "renderingContent"}.isdisjoint(instant(enableRules=False))


def test_suggestions_leave_out_what_a_rule_hides(shop):
    shop.rule(hide=["31", "32"])
    answer = shop.node.get("/v1/collections/items/suggest", q="telev", after_xid=shop.xid).json()
    assert answer["suggestions"] == [{"text": "television", "count": 3}]


def test_bad_rows_are_set_aside_and_reported_and_the_others_hold(shop, cluster):
    bad = {"filter": "prise < 3", "boost": "1 +", "pin": ["one"], "redirect": " JavaScript:alert(1)", "query": "???"}
    for column, value in bad.items():
        shop.rule(hide=["1"], **{column: value})
    shop.rule(hide=["1"], data="[" * 40 + "]" * 40)
    shop.write("insert into shop_synonyms (words) values ('{alone}'), (null), ('{lamp, light}')")
    shop.rule(query="light", hide=["2"])
    assert shop.ids("light") == [id for id in LAMPS if id != "2"]

    def reported():
        return [row for row in status(cluster)["set_aside"] if row["collection"].endswith(".items")]

    wait_until(lambda: len(reported()) == 8, "the rows to be reported")
    id = cluster.primary.value("select id::text from shop_rules where filter is not null")
    assert any(row["id"] == id and 'did you mean "price"' in row["problem"] for row in reported())
    assert "prise" in cluster.ctl("status", check=False).stdout
    assert cluster.node.metric("freshet_set_aside_rows", collection="rules.items") == 6
    shop.write("update shop_rules set filter = 'price < 4' where filter is not null")
    assert shop.ids("light") == ["3"]
    wait_until(lambda: len(reported()) == 7, "the mended row to leave the report")


def test_a_rule_with_a_wrong_condition_in_its_boost_fails_no_search(shop):
    shop.rule(hide=["1"], boost="CASE WHEN prise < 3 THEN 2 END")
    assert shop.ids("lamp") == LAMPS


def test_a_live_search_follows_rules_their_pins_and_their_end(shop):
    shop.search()

    def first(result):
        return result["hits"][0]["id"], result["hits"][0]["doc"]["price"]

    with Live(shop.node, q="lamp", key=shop.cluster.key) as live:
        assert first(live.next()[1]) == ("1", 1)
        shop.rule(query="lamp", pin=["44"])
        live.until(lambda result: first(result) == ("44", 44))
        shop.write("update items set price = 4400 where id = 44")
        live.until(lambda result: first(result) == ("44", 4400))
        shop.write(
            "update items set price = 44 where id = 44; update shop_rules set ends_at = now() + interval '0.5 s'"
        )
        live.until(lambda result: first(result) == ("1", 1))


def test_side_tables_are_no_collections_and_are_verified(shop, cluster):
    shop.rule(query="lamp", pin=["40"])
    refused = cluster.node.get("/v1/collections/rules.items/search")
    assert refused.status == 404 and "did you mean" not in refused.text
    assert "rules" not in {
        name[:5].lower() for name in cluster.node.get("/openapi.json").json()["components"]["schemas"]
    }
    assert "rules.items: 1 documents" in cluster.ctl("verify").stdout


def test_many_rules_a_new_column_and_a_restart(make_cluster):
    config = '[collections.items]\ntable = "items"\nrules_from = "select * from few"\nfields = { title = "text" }'
    cluster = make_cluster(config, SCHEMA + "create table few (id int primary key, query text, pin int[])")
    cluster.ctl("init")
    cluster.start_feeder()
    node = cluster.start_node(0, "--data-dir", cluster.directory / "data")
    cluster.sync()
    xid = cluster.primary.write(
        "insert into few select n, 'word' || n, array[n % 50 + 1] from generate_series(1, 3000) n"
    )
    assert node.ids("items", q="word2999", after_xid=xid) == ["50"]
    cluster.primary.sql("alter table few add redirect text")
    xid = cluster.primary.write("update few set redirect = '/new' where id = 7")
    assert node.search("items", q="word7", after_xid=xid)["redirect"] == "/new"
    assert node.stop() != -signal.SIGKILL
    node = cluster.start_node(0, "--data-dir", cluster.directory / "data")
    node.wait_ready()
    assert "restored a checkpoint" in node.log() and node.ids("items", q="word2999") == ["50"]
    assert node.ids("items", q="word2999", after_xid=cluster.primary.write("truncate few")) == []


@pytest.mark.parametrize(
    "line, words",
    [
        ('synonyms_from = "select finds from shop_synonyms"', "needs a column named words"),
        ('rules_from = "select query, pin as pins from shop_rules"', 'did you mean "pin"'),
        ('rules_from = "select * from no_rules"', "no_rules"),
        ('rules_from = ""', "is empty"),
    ],
)
def test_init_names_what_is_wrong_with_the_query(make_cluster, line, words):
    cluster = make_cluster(f'[collections.items]\ntable = "items"\n{line}\nfields = {{ title = "text" }}', SCHEMA)
    refused = cluster.ctl("init", check=False)
    assert refused.returncode == 2 and words in refused.stderr and line.split()[0] in refused.stderr
