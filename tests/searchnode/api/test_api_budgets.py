"""Requests that are legal but heavy, stuck or careless harm no other, and stay within the node's budgets."""

import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from urllib.parse import urlencode

import pytest
from localcluster import wait_until

from tests.support.capture import ITEMS_CONFIG, ITEMS_SCHEMA
from tests.support.live import Live

MB = 1 << 20
SEARCH = "/v1/collections/items/search"
CONFIG = f"""
[http]
max_answer_mb = 24
max_memory_mb = 48
max_pending = 80
max_waiting = 70
max_queue_time = "1m"
{ITEMS_CONFIG}
[collections.papers]
table = "papers"
fields = {{ body = "json" }}

[collections.books]
table = "books"
fields = {{ body = "text" }}

[collections.parts]
table = "parts"
fields = {{ specs = "attributes" }}
"""
SCHEMA = f"""{ITEMS_SCHEMA}
create table papers as select n id, to_json(repeat(md5(n::text), 250)) body from generate_series(1, 1000) n;
create table books as select n id, repeat('a brass lamp and other words. ', 20000) body from generate_series(1, 5) n;
create table parts as select n id, (select jsonb_object_agg('m' || m, n) from generate_series(1, 128) m) specs
from generate_series(1, 2500) n;
alter table papers add primary key (id);
alter table books add primary key (id);
alter table parts add primary key (id);
"""


@pytest.fixture(scope="module", params=[1, 2], ids=["one column", "two columns"])
def cluster(make_module_cluster, request):
    return make_module_cluster(CONFIG, SCHEMA, columns=request.param).start()


def total(cluster, metric):
    return sum(node.metric(metric) for node in cluster.nodes)


def problem(response):
    return response.status, response.json().get("code")


@contextmanager
def memory_growth_below(cluster, limit):
    for node in cluster.nodes:
        with open(f"/proc/{node.pid}/clear_refs", "w") as peak:
            peak.write("5")
    before = [node.memory() for node in cluster.nodes]
    yield
    for node, resident in zip(cluster.nodes, before):
        with open(f"/proc/{node.pid}/maps") as maps:
            sanitized = "san.so" in maps.read()  # which keeps freed memory
        assert sanitized or node.memory("VmHWM") - resident < limit
    wait_until(lambda: total(cluster, "freshet_search_memory_bytes") == 0, "the memory to be given back")


def send_only(node, path, **params):
    client = socket.socket()
    client.settimeout(60)
    client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    host, port = node.address.split(":")
    client.connect((host, int(port)))
    client.sendall(f"GET {path}?{urlencode(params)} HTTP/1.1\r\n\r\n".encode())
    return client


@contextmanager
def open_transaction(cluster):
    with cluster.primary.connect(autocommit=False) as connection:
        yield connection.execute("select pg_current_xact_id()::text").fetchone()[0]


def test_an_answer_has_a_limit(cluster):
    assert len(cluster.node.search("papers", limit=1000, timeout_ms=60_000)["hits"]) == 1000
    with memory_growth_below(cluster, 96 * MB):
        searches = [{"collection": "papers", "limit": 1000}] * 100
        refused = cluster.node.request("POST", "/v1/multi-search", {"searches": searches, "timeout_ms": 60_000})
    assert problem(refused) == (400, "answer_too_large") and "24 MB" in refused.text


def test_facets_have_the_same_limit(cluster):
    facets = ",".join(f"specs.m{m}" for m in range(1, 129))
    with memory_growth_below(cluster, 96 * MB):
        refused = cluster.node.get("/v1/collections/parts/search", facets=facets, facet_limit=10_000, timeout_ms=60_000)
    assert problem(refused) == (400, "answer_too_large")


def test_highlight_tags_have_the_same_limit(cluster):
    body = {"query": "lamp", "highlightPreTag": "x" * 100, "hitsPerPage": 5, "timeout_ms": 60_000}
    with memory_growth_below(cluster, 96 * MB):
        refused = cluster.node.request("POST", "/1/indexes/books/query", body | {"highlightPostTag": "y" * 100})
    assert problem(refused) == (400, "answer_too_large")


def test_clients_that_do_not_read_fill_the_budget_and_leave_room_for_small_answers(cluster):
    with memory_growth_below(cluster, 150 * MB), ExitStack() as stack:
        statuses = []
        for _ in range(4):
            path = "/v1/collections/papers/search"
            clients = [send_only(cluster.node, path, limit=1000, timeout_ms=60_000) for _ in range(10)]
            for client in clients:
                stack.enter_context(client)
                statuses.append(int(client.recv(12).split()[1]))
        assert set(statuses) == {200, 503}
        wait_until(lambda: total(cluster, "freshet_searches_pending") == 0, "refused searches to end in every column")
        assert cluster.node.metric("freshet_search_memory_bytes") <= 48 * MB
        assert len(cluster.node.search("papers", limit=50, timeout_ms=60_000)["hits"]) == 50


def test_highlighting_keeps_the_deadline_and_counts_in_took_ms(cluster):
    asked = {"q": "lamp", "fields": "body", "timeout_ms": 60_000}
    marked = cluster.node.search("books", highlight="body", **asked)
    for hit in marked["hits"]:
        assert hit["highlight"]["body"] == hit["doc"]["body"].replace("lamp", "<mark>lamp</mark>")

    before = cluster.node.metric("freshet_http_request_seconds_sum", route="search")
    took_ms = cluster.node.search("books", highlight="body", **asked)["took_ms"]
    assert took_ms > 500 * (cluster.node.metric("freshet_http_request_seconds_sum", route="search") - before)
    late = cluster.node.get(
        "/v1/collections/books/search", highlight="body", **asked | {"timeout_ms": int(took_ms / 20)}
    )
    assert problem(late) == (504, "timeout")


def test_waiters_have_a_budget_of_their_own_and_end_with_their_clients(cluster):
    with open_transaction(cluster) as xid, ThreadPoolExecutor() as pool:
        with ExitStack() as stack:
            for _ in range(69):
                stack.enter_context(send_only(cluster.node, SEARCH, after_xid=xid, timeout_ms=120_000))
            patient = pool.submit(cluster.node.get, SEARCH, after_xid=xid, timeout_ms=8000)
            wait_until(lambda: cluster.node.metric("freshet_searches_waiting") == 70)
            assert problem(cluster.node.get(SEARCH, after_xid=xid, timeout_ms=60_000)) == (503, "overloaded")
            assert cluster.node.search("items")["total"] == 20
            assert cluster.node.search("items", after="now")["total"] == 20  # which waits, but not for long
            assert problem(patient.result()) == (504, "not_caught_up")
        wait_until(lambda: total(cluster, "freshet_searches_pending") == 0, "the waits to end", timeout=30)
        assert total(cluster, "freshet_searches_waiting") == 0


def test_live_searches_that_wait_hold_up_no_other_and_end_with_their_clients(cluster):
    with open_transaction(cluster) as xid, Live(cluster.node, filter="_id = 1") as live:
        live.next()
        with ExitStack() as stack:
            for limit in range(66):
                path = "/v1/collections/items/live"
                stack.enter_context(send_only(cluster.node, path, limit=limit, after_xid=xid, timeout_ms=120_000))
            wait_until(lambda: cluster.node.metric("freshet_searches_waiting") == 66)
            cluster.primary.sql("update items set price = 555 where id = 1")
            live.until(lambda result: result["hits"][0]["doc"]["price"] == 555)
        wait_until(lambda: total(cluster, "freshet_searches_waiting") == 0, "the waits to end", timeout=30)
        assert cluster.node.metric("freshet_live_subscribers") == 1
