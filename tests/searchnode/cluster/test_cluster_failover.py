"""Searches while nodes die, freeze or are overloaded, and while the databases are down."""

from concurrent.futures import ThreadPoolExecutor

from localcluster import wait_until

from tests.support.capture import ITEMS_CONFIG, ITEMS_SCHEMA, bidding, repeating

SEARCH = "/v1/collections/items/search"


def await_members(node, count):
    def ready():
        return sum(member["status"]["ready"] for member in node.get("/v1/status").json()["nodes"]) == count

    wait_until(ready, f"{count} nodes to be known")


def test_searches_are_balanced_and_move_on_from_a_frozen_or_dead_replica(make_cluster):
    cluster = make_cluster(ITEMS_CONFIG, ITEMS_SCHEMA, columns=2).start(replicas=2)
    asker, first, second = cluster.nodes[0], cluster.nodes[1], cluster.nodes[3]
    await_members(asker, 4)

    def search():
        assert asker.search("items")["total"] == 20

    def served():
        return [node.metric("freshet_http_request_seconds_count", route="peer_column") for node in (first, second)]

    before = served()
    for _ in range(100):
        search()
    assert all(now - then >= 20 for now, then in zip(served(), before))

    with bidding(cluster), repeating(search):
        first.freeze()
        for _ in range(20):
            search()
        first.thaw()
        second.kill()
        for _ in range(20):
            search()
        second.start()
        second.wait_ready()
        await_members(asker, 4)
        assert first.stop() == 0


def test_known_words_take_one_call_to_another_column_and_see_every_write(make_cluster):
    cluster = make_cluster(ITEMS_CONFIG, ITEMS_SCHEMA, columns=2).start()
    asker, other = cluster.nodes

    def calls_for(**params):
        before = other.metric("freshet_http_request_seconds_count", route="peer_column")
        answer = asker.search("items", q="item", limit=30, **params)
        return other.metric("freshet_http_request_seconds_count", route="peer_column") - before, answer["hits"]

    (first, hits), again = calls_for(), calls_for()
    assert (first, again) == (2, (1, hits))
    xid = cluster.primary.write("insert into items values (21, 'more items', 1)")
    calls, hits = calls_for(after_xid=xid)
    assert (calls, len(hits)) == (2, 21) and hits == other.search("items", q="item", limit=30)["hits"]


def test_a_column_without_a_node_is_a_503_unless_a_part_will_do(make_cluster):
    cluster = make_cluster(ITEMS_CONFIG, ITEMS_SCHEMA, columns=2).start()
    cluster.nodes[1].kill()
    refused = cluster.node.get(SEARCH)
    assert refused.status == 503 and "column 1" in refused.json()["detail"] and refused.headers["Retry-After"]
    part = cluster.node.search("items", allow_partial=True)
    assert part["partial"] and part["total"] == cluster.node.metric("freshet_documents")


def test_a_node_answers_in_full_or_not_at_all_while_it_loads(make_cluster):
    schema = ITEMS_SCHEMA + "insert into items select n, 'item ' || n, n from generate_series(21, 100000) n"
    cluster = make_cluster(ITEMS_CONFIG, schema)
    node = cluster.start_node()
    wait_until(lambda: "freshetctl init" in node.get("/readyz").text, "the node to ask for init")
    cluster.ctl("init")
    cluster.start_feeder()
    for _ in ("the feeder's first scan", "a load from the search DB"):
        answer = wait_until(lambda: (response := node.get(SEARCH)).status != 503 and response)
        assert answer.json()["total"] == 100_000
        node.kill()
        node.start()


def test_search_outlives_the_feeder_and_the_databases_even_across_a_restart(make_cluster, make_postgres, tmp_path):
    server = make_postgres()
    cluster = make_cluster(ITEMS_CONFIG, ITEMS_SCHEMA, primary=server.create_database(), columns=2).start(replicas=0)
    for column in range(2):
        cluster.start_node(column, "--data-dir", tmp_path / str(column))
    cluster.sync()
    cluster.feeders[0].kill()
    server.crash()
    wait_until(lambda: cluster.node.search("items")["lag_ms"] > 4000, "members to outlast their announcements")
    for node in cluster.nodes:
        assert node.search("items")["total"] == 20
    for node in cluster.nodes:
        assert node.stop() == 0
        node.start()
    for node in cluster.nodes:
        answer = wait_until(lambda: node.search("items"))
        assert answer["total"] == 20 and answer["lag_ms"] > 4000


def test_waiters_beyond_their_limit_are_refused_at_once_and_others_are_not(make_cluster):
    cluster = make_cluster("[http]\nmax_pending = 2\n" + ITEMS_CONFIG, ITEMS_SCHEMA).start()
    with ThreadPoolExecutor() as pool, cluster.primary.connect(autocommit=False) as slow:
        xid = slow.execute("select pg_current_xact_id()::text").fetchone()[0]
        waiting = [pool.submit(cluster.node.search, "items", after_xid=xid) for _ in range(2)]
        wait_until(lambda: cluster.node.metric("freshet_searches_waiting") == 2)
        refused = cluster.node.get(SEARCH, after_xid=xid)
        assert cluster.node.search("items")["total"] == 20
        slow.commit()
        assert refused.status == 503 and refused.headers["Retry-After"]
        assert [each.result()["total"] for each in waiting] == [20, 20]


def test_overload_is_refused_at_once(make_cluster):
    cluster = make_cluster("[http]\nmax_pending = 2\n" + ITEMS_CONFIG, ITEMS_SCHEMA, columns=2).start()
    cluster.nodes[1].freeze()
    with ThreadPoolExecutor() as pool:
        pending = [pool.submit(cluster.node.search, "items", timeout_ms=60_000) for _ in range(2)]
        wait_until(lambda: cluster.node.metric("freshet_searches_pending") == 2)
        refused = cluster.node.get(SEARCH)
        cluster.nodes[1].thaw()
        assert refused.json()["code"] == "overloaded" and refused.headers["Retry-After"]
        assert [each.result()["total"] for each in pending] == [20, 20]


def test_an_expensive_search_has_a_deadline_and_holds_up_neither_updates_nor_cheap_ones(make_cluster):
    schema = ITEMS_SCHEMA + "insert into items select n, 'item', n from generate_series(21, 100000) n"
    cluster = make_cluster(ITEMS_CONFIG, schema).start(replicas=0)
    node = cluster.start_node(0, "--threads", 1)
    cluster.sync()
    heavy = {"collection": "items", "sort": "(" + " + ".join(["ln(exp(sqrt(price) / 99))"] * 30) + "):desc"}
    assert node.request("POST", "/v1/multi-search", {"searches": [heavy] * 100, "timeout_ms": 20}).status == 504
    with ThreadPoolExecutor() as pool:
        running = pool.submit(node.request, "POST", "/v1/multi-search", {"searches": [heavy] * 100, "timeout_ms": 5000})
        wait_until(lambda: node.metric("freshet_searches_expensive") == 1)
        xid = cluster.primary.write("update items set price = -1 where id = 7")
        assert node.ids("items", filter="price = -1", after_xid=xid) == ["7"]
        assert not running.done()
