"""Searches and clicks, from HTTP to the search DB and back."""

import json

import pytest

from localcluster import wait_until

SCHEMA = """
create table items (id int primary key, title text, seller text);
insert into items values (1, 'Brass lamp', 'ann'), (2, 'Lamp shade', 'bob'), (3, 'Ladder', 'ann'), (4, 'Sofa', 'ann');
"""
PLAIN = """
[collections.items]
table = "items"
fields = { title = "text", seller = "keyword" }
[collections.others]
table = "items"
fields = { title = "text" }
[keys.admin]
secret = "admin"
admin = true
[keys.ann]
secret = "ann"
collections = ["items"]
filter = "seller = 'ann'"
"""
CONFIG = PLAIN + '[analytics]\nflush_interval = "100ms"\npopular_searches = 2\nretention = "30d"\n'
ANN = {"Authorization": "Bearer ann"}
TODAY = "(now() at time zone 'UTC')::date"


def started(cluster):
    cluster.key = "admin"
    return cluster.start()


@pytest.fixture(scope="module")
def cluster(make_module_cluster):
    return started(make_module_cluster(CONFIG, SCHEMA, columns=2))


def counts(database, pattern, columns="sum(searches)::int, sum(no_results)::int"):
    rows = database.sql(
        f"select query, {columns} from freshet_analytics.queries where query ~ %s group by 1", [pattern]
    )
    return {query: tuple(rest) for query, *rest in rows}


def click(node, collection="items", headers=None, **body):
    return node.request("POST", f"/v1/collections/{collection}/clicks", body, headers)


def instant(node, **request):
    return node.request("POST", "/1/indexes/*/queries", {"requests": [request]}).json()["results"][0]


def test_searches_add_up_over_nodes_and_keystrokes_count_once(cluster):
    first, second = cluster.nodes
    for typed in ("s", "so", "sof", "sofa"):
        first.search("items", q=typed, prefix=True)
    second.search("items", q=" SOFA ")
    second.search("items", q="sofa", offset=1)
    second.search("items", q="sofa", limit=0)
    assert "query_id" not in second.search("items", q="sofa", analytics=False)
    for typed in ("sx", "sxy", "sxyz"):
        instant(second, indexName="items", query=typed, userToken="shopper-17")
    assert "queryID" not in instant(second, indexName="items", query="sxyz", analytics=False)
    first.request("POST", "/v1/multi-search", {"searches": [{"collection": "others", "q": "sofa"}]})
    for node in cluster.nodes:
        node.search("items", q="sé\0 'z\\")
    wanted = {"sofa": (3, 0), "sxyz": (1, 1), "sé 'z\\": (2, 2)}
    wait_until(lambda: counts(cluster.primary, "^sé") == {"sé 'z\\": (2, 2)})
    assert counts(cluster.primary, "^s") == wanted


def test_any_node_takes_clicks_and_a_search_is_clicked_once(cluster):
    first, second = cluster.nodes
    ids = [first.search("items", q="Brass")["query_id"] for _ in range(3)]
    ids.append(instant(first, indexName="items:seller:asc", query="brass", queryType="prefixNone")["queryID"])
    assert len(set(ids)) == 4
    assert click(first, query_id=ids[0], position=1).json() == {"counted": True}
    assert click(second, headers=ANN, query_id=ids[0]).json() == {"counted": True}
    event = {"eventType": "click", "index": "items:seller:asc", "queryID": ids[3], "objectIDs": ["1"], "positions": [4]}
    events = {"events": [event, event | {"eventType": "conversion"}, {"eventType": "view", "index": "items"}]}
    assert second.request("POST", "/1/events", events).json() == {"status": 200, "message": "OK"}
    columns = "sum(searches)::int, sum(clicked)::int, sum(clicks)::int, max(click_through), max(mean_position)"
    wait_until(lambda: counts(cluster.primary, "^brass$", columns) == {"brass": (4, 2, 3, 0.5, 2.5)})


def test_wrong_clicks_are_refused(cluster):
    node = cluster.node
    good = node.search("others", q="ladder")["query_id"]
    assert click(node, "others", ANN, query_id=good).json()["code"] == "unknown_collection"
    assert "query_id must be" in click(node, query_id=good[:-1]).json()["detail"]
    assert "from 1 to" in click(node, query_id=good, position=0).json()["detail"]
    assert click(node, query_id="10001" + good[5:]).json() == {"counted": False}
    assert click(node, query_id=node.search("items")["query_id"]).json() == {"counted": False}
    assert node.request("POST", "/1/events", {"events": [7]}).status == 400


def test_the_report_is_the_same_by_route_and_command(cluster):
    cluster.primary.sql(
        f"""insert into freshet_analytics.query_count values
              ({TODAY} - 20, 'old', 1, 'rug', 6, 0, 3, 4, 2, 5), ({TODAY} - 21, 'old', 1, 'rug', 2, 2, 0, 0, 0, 0),
              ({TODAY} - 20, 'old', 2, 'mat', 3, 3, 0, 0, 0, 0), ({TODAY} - 20, 'old', 0, null, 1, 0, 0, 0, 0, 0);
            insert into freshet_analytics.latency_count values
              ({TODAY} - 20, 'old', 80, 90), ({TODAY} - 20, 'old', 88, 8), ({TODAY} - 20, 'old', 96, 2)"""
    )
    report = cluster.node.get("/v1/analytics", collection="old", days=30).json()
    assert report == json.loads(cluster.ctl("report", "--collection", "old", "--days", 30, "--json").stdout)
    day = report["days"][1]
    assert [day[name] for name in ("requests", "searches", "no_results", "click_through")] == [100, 10, 3, 0.3]
    assert [day[name] for name in ("p50_ms", "p95_ms", "p99_ms")] == [1.024, 2.048, 4.096]
    top = [(one["query"], one["searches"], one["click_through"], one["mean_position"]) for one in report["top_queries"]]
    assert top == [("rug", 8, 0.375, 2.5), ("mat", 3, 0, None)]
    assert [(one["query"], one["no_results"]) for one in report["queries_without_results"]] == [("mat", 3), ("rug", 2)]
    one_day = cluster.node.get("/v1/analytics", days=1, until=report["days"][0]["day"]).json()
    assert [(one["query"], one["searches"]) for one in one_day["top_queries"]] == [("rug", 2)]

    lines = [line.split() for line in cluster.ctl("report", "--collection", "old", "--days", 30).stdout.splitlines()]
    assert [day["day"], "100", "10", "3", "30.0", "1.02", "2.05", "4.10", "old"] in lines
    assert ["8", "2", "37.5", "2.5", "old", '"rug"'] in lines
    assert cluster.node.request("GET", "/v1/analytics", headers=ANN).status == 403
    assert "until must be a date" in cluster.node.get("/v1/analytics", until="soon").json()["detail"]
    assert cluster.ctl("report", "--days", 0, check=False).returncode == 2


def test_days_past_the_retention_go(cluster):
    cluster.primary.sql(
        f"""insert into freshet_analytics.query_count (day, collection, hash, query, searches)
            values ({TODAY} - 29, 'aged', 1, 'aged kept', 1), ({TODAY} - 31, 'aged', 2, 'aged out', 1)"""
    )
    cluster.node.search("items")
    wait_until(lambda: list(counts(cluster.primary, "^aged")) == ["aged kept"])


def test_popular_queries_are_suggested_if_they_find_something_in_the_scope(cluster):
    cluster.primary.sql(
        f"""insert into freshet_analytics.query_count (day, collection, hash, query, searches, no_results)
            select {TODAY} - 1, 'items', searches, query, searches, no_results
            from (values ('lamp shade', 9, 0), ('lamp -secret', 8, 0), ('lammp', 7, 0), ('lava', 6, 0),
                         ('lamp brass', 5, 4), ('lamp', 4, 0)) v(query, searches, no_results)"""
    )

    def suggested(query, headers=None):
        answer = cluster.node.request("GET", f"/v1/collections/items/suggest?{query}", headers=headers).json()
        return [(one["text"], one["count"], one.get("popular", False)) for one in answer["suggestions"]]

    wanted = [("lamp shade", 1, True), ("lamp", 2, True), ("ladder", 1, False)]
    wait_until(lambda: suggested("q=La&popular=true") == wanted)
    assert suggested("q=la&popular=true", ANN) == [("lamp", 1, True), ("ladder", 1, False)]
    assert suggested("q=lamp+s&popular=true&filter=seller='bob'") == wanted[:1]
    assert suggested("q=la") == [("lamp", 2, False), ("ladder", 1, False)]


def test_counts_outlast_an_outage_and_a_stop(make_cluster, make_postgres):
    server = make_postgres()
    searchdb = server.create_database()
    cluster = started(make_cluster(CONFIG, SCHEMA, searchdb=searchdb))
    server.stop()
    cluster.node.search("items", q="ladder")
    wait_until(lambda: cluster.node.metric("freshet_analytics_write_failures_total") > 0)
    assert cluster.node.get("/v1/analytics").status == 503
    server.start()
    cluster.node.search("items", q="ladder")
    cluster.node.stop()
    searchdb.close()
    assert counts(searchdb, "") == {"ladder": (2, 0)}


def test_analytics_are_added_to_a_cluster_and_removed_with_it(make_cluster):
    cluster = started(make_cluster(PLAIN, SCHEMA))
    assert "query_id" not in cluster.node.search("items", q="lamp")
    assert "no [analytics]" in cluster.node.get("/v1/analytics").json()["detail"]
    assert "needs [analytics]" in cluster.node.get("/v1/collections/items/suggest", popular=True).json()["detail"]
    assert "run `freshetctl init`" in cluster.ctl("report", check=False).stderr

    cluster.configure(CONFIG)
    assert "freshet_analytics" in cluster.ctl("init", "--check", check=False).stdout
    cluster.ctl("init")
    cluster.ctl("init", "--check")
    assert cluster.ctl("report").stdout.startswith("No searches from ")
    cluster.stop()
    cluster.ctl("uninstall")
    assert cluster.primary.sql("select from pg_namespace where nspname like 'freshet%'") == []
