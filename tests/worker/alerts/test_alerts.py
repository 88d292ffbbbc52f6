"""What raises the event of a saved search, and what does not."""

import json
import random
from collections import Counter

import pytest
from localcluster import wait_until

from tests.support.alerts import CONFIG, SCHEMA, await_alerts, take_matches
from tests.support.capture import status


def start(cluster):
    cluster.start().start_worker()
    await_alerts(cluster)
    return cluster


@pytest.fixture(scope="module")
def running(make_module_cluster):
    return start(make_module_cluster(CONFIG + "max_per_hour = 1000", SCHEMA, columns=2))


@pytest.fixture
def shop(running):
    running.primary.sql("delete from saved_searches; delete from items")
    take_matches(running)
    return running


def raised(cluster, *statements):
    for statement in statements:
        cluster.primary.sql(statement)
    return sorted(take_matches(cluster).elements())


def remembered(cluster):
    await_alerts(cluster)
    return cluster.primary.sql("select search, document from freshet.alert_pairs order by 1, 2")


def test_a_pair_is_raised_once_when_it_comes_to_match(shop):
    assert raised(
        shop,
        "insert into items values (1, 'Leica M3', 400), (2, 'Leica M6', 900), (3, 'Camera', 100)",
        """insert into saved_searches values (7, 'leicas', 'price < $most', '{"most": 500}')""",
        "insert into items values (42, 'Leica IIIf', 499.99), (43, 'Leica R4', 500)",
    ) == [(7, 42)]
    assert shop.primary.value("select raised from freshet.alerts") > 0
    assert raised(
        shop,
        "update items set price = price + 1 where id = 1",
        "update items set price = 450 where id = 2",
        "update items set title = 'Camera, a Leica' where id = 3",
        "update saved_searches set seen_at = now()",
    ) == [(7, 2), (7, 3)]
    assert raised(shop, "update items set price = 600") == []
    assert raised(shop, "update items set price = 300 where id < 43") == [(7, 1)]
    assert raised(shop, "vacuum full items", "vacuum full saved_searches") == []


def test_commits_that_one_poll_finds_keep_their_order(shop):
    shop.feeders[0].kill()
    shop.primary.sql("insert into items values (1, 'lamp')")
    shop.primary.sql("insert into saved_searches values (1, 'lamp')")
    shop.primary.sql("insert into items values (2, 'lamp')")
    shop.primary.sql("insert into items values (3, 'lamp'); insert into saved_searches values (2, 'lamp')")
    shop.feeders[0].start()
    assert raised(shop) == [(1, 2), (1, 3)]


def test_a_transaction_that_began_before_the_search_was_saved_counts_by_its_commit(shop):
    shop.workers[0].stop()
    with shop.primary.connect(autocommit=False) as early:
        early.execute("insert into items values (1, 'lamp')")
        shop.primary.sql("insert into saved_searches values (1, 'lamp')")
        shop.sync()
    shop.sync()
    shop.primary.sql("update saved_searches set q = 'vase'")
    shop.sync()
    shop.primary.sql("insert into items values (2, 'lamp'), (3, 'vase')")
    shop.workers[0].start()
    assert raised(shop) == [(1, 1), (1, 3)]


def test_large_statements_keep_their_order_with_searches(shop):
    listings = "insert into items select n, 'lamp ' || n from generate_series({}, {}) n"
    searches = "insert into saved_searches select n, 'lamp ' || n from generate_series(1, 3000) n"
    assert raised(shop, listings.format(1, 2990), searches, listings.format(2991, 3005)) == [
        (n, n) for n in range(2991, 3001)
    ]


def test_the_clock_alone_raises_nothing(shop):
    soon = "ends_at < now() + interval ''1 hour''"
    assert raised(
        shop,
        f"insert into saved_searches values (1, 'lamp', null), (2, 'lamp', '{soon}')",
        "insert into items values (1, 'lamp', 1, null, now() - interval '1 minute'),"
        " (2, 'lamp', 1, null, now() + interval '1 hour 3 seconds')",
    ) == [(1, 2)]
    wait_until(lambda: shop.node.ids("items", filter=soon.replace("''", "'")) == ["2"], "the clock")
    await_alerts(shop)
    assert raised(shop, "update items set price = 2, title = 'old lamp'") == []
    assert raised(shop, "update items set ends_at = now() + interval '10 minutes' where id = 1") == [(1, 1), (2, 1)]


def test_pairs_go_with_their_document_or_search(shop):
    listed = "insert into items values (1, 'lamp'), (2, 'lamp')"
    assert len(raised(shop, "insert into saved_searches values (1, 'lamp'), (2, 'lamp')", listed)) == 4
    shop.primary.sql("delete from items where id = 1; update saved_searches set enabled = false where id = 2")
    assert remembered(shop) == [("1", "2")]
    assert raised(shop, "insert into items values (1, 'lamp')") == [(1, 1)]
    shop.primary.sql("truncate items")
    assert remembered(shop) == []


def test_a_search_that_does_not_parse_is_set_aside_and_reported(shop):
    assert raised(
        shop,
        "insert into saved_searches (id, q, filter, match) values (1, 'lamp', 'prize < 5', null),"
        " (2, repeat('a ', 300), null, null), (3, 'lamp', null, 'most'), (4, 'lamp', '', ''),"
        " (5, 'lamp', 'price < $x', null), (6, 'lamp', null, 'relax')",
        "insert into items values (1, 'lamp', 1)",
    ) == [(4, 1)]
    (alert,) = status(shop)["alerts"]
    assert (alert["name"], alert["searches"], alert["set_aside"]) == ("wishes", 1, 5) and alert["lag_s"] < 30
    assert alert["first_set_aside"].startswith("search 1: ") and "prize" in alert["first_set_aside"]
    assert "prize" in shop.ctl("status").stdout
    wait_until(lambda: "searches_set_aside" in json.dumps(shop.node.get("/v1/status").json()["health"]), "the verdict")
    wait_until(lambda: shop.workers[0].metric("freshet_alert_set_aside_searches") == 5, "the metric")
    assert raised(
        shop,
        "update saved_searches set filter = 'price < 5' where id = 1; delete from saved_searches where id = 2",
        "insert into items values (2, 'lamp', 1)",
    ) == [(1, 2), (4, 2)]
    assert shop.primary.sql("select search from freshet.alert_set_aside order by 1") == [("3",), ("5",), ("6",)]


def test_saved_searches_cannot_be_searched(shop):
    assert shop.node.get("/v1/collections/alerts.wishes/search").status == 404


WORDS = "red lamp lamps tv television nyc new york t-shirt tshirt shirts the 500ml 0.5 l wh-1000xm4 2x4 men's".split()
FILTERS = [None, None, "price < 50", "price between 20 and 70", "brand = 'a' or price is null", "not price > 30"]


def test_events_are_what_a_plain_search_gains_with_each_write(shop):
    chance = random.Random(19)
    searches, found, seen, expected = {}, {}, set(), Counter()

    def words(most):
        return " ".join(chance.choices(WORDS, k=chance.randint(1, most)))

    def search_all():
        common = {"collection": "items", "typos": "off", "limit": 100, "after": "now", "timeout_ms": 60_000}
        body = {"searches": [common | search for search in searches.values()]}
        results = shop.node.request("POST", "/v1/multi-search", body).json()["results"] if searches else []
        return {id: {int(hit["id"]) for hit in result["hits"]} for id, result in zip(searches, results)}

    for step in range(150):
        if step < 10 or chance.random() < 0.1:
            id = len(searches) if len(searches) < 20 else chance.randrange(20)
            q = chance.choice(["{}", "{}", '"{}"', "{} -red", "{}*", ""]).format(words(2))
            searches[id] = {"q": q, "filter": chance.choice(FILTERS), "match": chance.choice(["all", "all", "any"])}
            shop.primary.sql(
                "insert into saved_searches (id, q, filter, match) values (%s, %s, %s, %s) on conflict (id)"
                " do update set (q, filter, match) = (excluded.q, excluded.filter, excluded.match)",
                [id, *searches[id].values()],
            )
            found = search_all()
            continue
        id = chance.randrange(12)
        row = {"title": words(5), "price": chance.choice([None, *range(0, 100, 10)]), "brand": chance.choice("ab")}
        if chance.random() < 0.1:
            shop.primary.sql("delete from items where id = %s", [id])
            seen = {pair for pair in seen if pair[1] != id}
        else:
            column = chance.choice(list(row))
            shop.primary.sql(
                "insert into items values (%s, %s, %s, %s)"
                f" on conflict (id) do update set {column} = excluded.{column}",
                [id, *row.values()],
            )
        before, found = found, search_all()
        gained = {(search, item) for search in found for item in found[search] - before[search]} - seen
        seen |= gained
        expected.update(gained)
    assert expected.total() > 30
    assert take_matches(shop) == expected


def test_limits_scopes_and_returns(make_cluster):
    options = """
        key = "public"
        again_after = "1h"
        max_per_hour = 3
        [keys.public]
        secret = "open"
        filter = "brand <> 'hidden'"
        fields = ["title", "price"]
    """
    cluster = make_cluster(CONFIG + options, SCHEMA)
    cluster.ctl("init")
    cluster.start_feeder()
    cluster.start_worker()
    await_alerts(cluster)
    assert raised(
        cluster,
        "insert into saved_searches values (1, 'lamp', null), (2, 'vase', null), (3, null, 'brand = ''hidden''')",
        "insert into items values (1, 'lamp', 1, 'hidden'), (2, 'lamp', 1, 'a')",
    ) == [(1, 2)]
    assert "brand" in cluster.primary.value("select problem from freshet.alert_set_aside")
    assert raised(cluster, "update items set brand = case id when 1 then 'a' else 'hidden' end") == [(1, 1)]
    assert raised(cluster, "update items set brand = 'a'", "update items set brand = 'hidden' where id = 1") == []
    cluster.primary.sql("update freshet.alert_pairs set raised_at = raised_at - interval '61 minutes'")
    assert raised(cluster, "update items set brand = 'a', price = 2") == [(1, 1)]

    vases = "insert into items select n, 'vase', 1, 'a' from generate_series({}, {}) n"
    assert len(raised(cluster, vases.format(100, 2599))) == 3
    (alert,) = json.loads(cluster.ctl("status", "--json").stdout)["alerts"]
    assert (alert["raised"], alert["held_back"], alert["at_limit"]) == (6, 2497, 1)
    assert cluster.workers[0].metric("freshet_alert_held_back_total") == 2497
    cluster.primary.sql("update freshet.alert_counts set hour_began_at = hour_began_at - interval '1 hour'")
    assert raised(cluster, vases.format(3000, 3000)) == [(2, 3000)]


def test_new_synonyms_hold_for_later_changes_and_raise_nothing_themselves(make_cluster):
    config = CONFIG.replace("expires", 'synonyms_from = "select words from synonyms"\nexpires')
    cluster = start(make_cluster(config, SCHEMA + "create table synonyms (words text[])", columns=2))
    searches = "insert into saved_searches values (1, 'sofa'), (2, 'bike')"
    assert raised(cluster, searches, "insert into items values (1, 'couch'), (2, 'bicycle')") == []
    listed = "insert into items values ({0}1, 'couch'), ({0}2, 'bicycle')"
    assert raised(cluster, "insert into synonyms values ('{sofa,couch}')", listed.format(1)) == [(1, 11)]
    cluster.configure(config.replace('"tv", "television"', '"bike", "bicycle"'))
    cluster.ctl("apply")
    assert raised(cluster, "update items set price = 1", listed.format(2)) == [(1, 21), (2, 22)]


def test_a_document_that_moves_with_its_group_is_not_new(make_cluster):
    cluster = start(make_cluster(CONFIG.replace("expires", 'distinct = "brand"\nexpires'), SCHEMA, columns=2))
    cluster.primary.sql("insert into items select n, 'lamp', 9, 'a' from generate_series(1, 8) n")
    cluster.primary.sql("insert into saved_searches values (1, 'lamp', null), (2, 'lamp', 'price < 5')")
    await_alerts(cluster)
    cluster.workers[0].stop()
    for round in range(4):
        cluster.primary.sql("update items set brand = %s || id", [str(round)])
        cluster.sync()
    cluster.workers[0].start()
    assert raised(cluster, "update items set price = 1 where id = 3") == [(2, 3)]
    cluster.primary.sql("delete from items")
    assert remembered(cluster) == []


@pytest.mark.parametrize(
    "wrong, right, said",
    [
        ('collection = "item"', 'collection = "items"', "no [collections.item]"),
        ("select id, enabled from", "select * from", "neither a column q nor"),
        ("select q from", "select * from", '"id"'),
        ('key = "none"\nevent =', "event =", "no [keys.none]"),
    ],
)
def test_a_wrong_alert_is_named(make_cluster, wrong, right, said):
    refused = make_cluster(CONFIG.replace(right, wrong), SCHEMA).ctl("init", check=False)
    assert refused.returncode == 2 and "alerts.wishes" in refused.stderr and said in refused.stderr
