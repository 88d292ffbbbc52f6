"""A node's routes, what they promise about freshness, and how they meet bad requests."""

import json
import re
import socket
import subprocess
from datetime import datetime
from pathlib import Path

import pytest
from localcluster import wait_until

from tests.support.capture import ITEMS_CONFIG, ITEMS_SCHEMA

SEARCH = "/v1/collections/items/search"


@pytest.fixture(scope="module")
def cluster(make_module_cluster):
    return make_module_cluster(ITEMS_CONFIG, ITEMS_SCHEMA, columns=2).start()


def raw_exchange(node, request):
    host, port = node.address.split(":")
    with socket.create_connection((host, int(port)), timeout=60) as peer:
        peer.sendall(request)
        return b"".join(iter(lambda: peer.recv(65536), b""))


def test_after_xid_sees_the_write_a_thousand_times_in_a_row(cluster):
    for n in range(1000):
        id = 1 + n % 20
        xid = cluster.primary.write("update items set price = %s where id = %s", [1000 + n, id])
        assert cluster.nodes[n // 20 % 2].ids("items", filter=f"price = {1000 + n}", after_xid=xid) == [str(id)]


def test_a_document_is_found_from_either_column(cluster):
    xid = cluster.primary.write("update items set title = 'brass lamp', price = 7 where id = 3")
    for node in cluster.nodes:
        found = node.get("/v1/collections/items/docs/3", after_xid=xid).json()
        assert (found["id"], found["doc"]) == ("3", {"title": "brass lamp", "price": 7})
        assert node.get("/v1/collections/items/docs/999").status == 404


def test_get_post_and_multi_search_agree(cluster):
    cluster.sync()
    asked = {"q": "item", "sort": "price:desc", "limit": 5, "facets": "price(10)"}
    answers = [
        cluster.node.search("items", **asked),
        cluster.node.request("POST", SEARCH, asked).json(),
        cluster.node.request("POST", "/v1/multi-search", {"searches": [asked | {"collection": "items"}]}).json()[
            "results"
        ][0],
    ]
    expected = [
        id
        for id, in cluster.primary.sql(
            "select id::text from items where title like 'item%' order by price desc limit 5"
        )
    ]
    assert [[hit["id"] for hit in answer["hits"]] for answer in answers] == [expected] * 3
    assert answers[0]["facets"] == answers[1]["facets"] == answers[2]["facets"]


def test_staleness_is_stated_on_an_idle_cluster_and_without_a_feeder(cluster):
    cluster.sync()
    now = cluster.primary.value("select now()")
    wait_until(lambda: datetime.fromisoformat(cluster.node.search("items")["as_of"]) > now, "as_of to move on")
    cluster.feeders[0].stop()
    try:
        committed = cluster.primary.value("update items set price = -5 where id = 1 returning now()")
        wait_until(lambda: cluster.node.get(SEARCH, max_lag_ms=300).status == 503, "max_lag_ms to refuse")
        stale = cluster.node.search("items", filter="price = -5")
        assert stale["total"] == 0 and stale["lag_ms"] > 300 and datetime.fromisoformat(stale["as_of"]) < committed
        assert cluster.node.get(SEARCH, after_xid=cluster.primary.write(), timeout_ms=50).status == 504
        assert cluster.node.metric("freshet_lag_seconds") > 0.3
    finally:
        cluster.feeders[0].start()
    assert cluster.node.ids("items", filter="price = -5", after_xid=cluster.primary.write()) == ["1"]


@pytest.mark.parametrize(
    "params, words",
    [
        ({"limt": 3}, ["limt", "limit"]),
        ({"filter": "prise > 3"}, ["prise", "price"]),
        ({"filter": "price > 3 AND"}, ["filter", "14"]),
        ({"filter": "price = 'cheap'"}, ["cheap", "price"]),
        ({"filter": "price = $most"}, ["most", "params"]),
        ({"filter": "(" * 100 + "price = 1" + ")" * 100}, ["64"]),
        ({"sort": "title:asc"}, ["title"]),
        ({"cursor": "AAAA"}, ["cursor"]),
        ({"limit": 1001}, ["limit", "1000"]),
        ({"q": "lamp " * 1000}, ["4096"]),
        ({"after_xid": "soon"}, ["after_xid", "soon"]),
    ],
)
def test_a_bad_parameter_is_named(cluster, params, words):
    response = cluster.node.get(SEARCH, **params)
    assert (response.status, response.headers["Content-Type"]) == (400, "application/problem+json")
    assert all(word in response.json()["detail"] for word in words), response.text


@pytest.mark.parametrize("q", ['"', "-", "*", '""-*', "a:b (c", "\x00", "%", "'; drop table items", b"\xff\xfe"])
def test_any_q_is_answered(cluster, q):
    assert cluster.node.get(SEARCH, q=q, highlight="title").json()["partial"] is False


def test_what_is_no_request_or_too_large_is_refused_and_the_node_goes_on(cluster):
    node = cluster.node
    assert raw_exchange(node, b"\x16\x03\x01 hello\r\n\r\n").startswith(b"HTTP/1.1 400")
    assert raw_exchange(node, b"POST / HTTP/1.1\r\nContent-Length: 99999999\r\n\r\n").startswith(b"HTTP/1.1 413")
    assert node.request("POST", SEARCH, " " * (2 << 20)).status == 413
    assert node.get(SEARCH, q="x" * 70_000).status in (414, 431)
    assert "JSON" in node.request("POST", SEARCH, '{"q": ').json()["detail"]
    assert "items" in node.get("/v1/collections/itmes/search").json()["detail"]
    assert node.request("DELETE", SEARCH).headers["Allow"] == "GET, POST"
    assert node.request("POST", "/internal/v1/column", b"unsigned").status == 404
    assert node.search("items")["total"] == 20


def test_requests_may_be_pipelined_and_chunked(cluster):
    chunked = f"POST {SEARCH} HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n4\r\n" + '{"li\r\n7\r\nmit":0}\r\n0\r\n\r\n'
    answers = raw_exchange(cluster.node, (chunked + "GET /healthz HTTP/1.1\r\nConnection: close\r\n\r\n").encode())
    assert answers.count(b"HTTP/1.1 200") == 2 and b'"hits":[]' in answers


@pytest.mark.parametrize(
    "version, headers, status",
    [
        ("1.1", "Transfer-Encoding: chunked, gzip\r\nContent-Length: 5", 400),
        ("1.1", "Content-Length: 5\r\nTransfer-Encoding: gzip", 400),
        ("1.1", "Content-Length: 5\r\nTransfer-Encoding: chunked", 400),
        ("1.1", "Transfer-Encoding: gzip", 400),
        ("1.1", "Transfer-Encoding: gzip, chunked", 501),
        ("1.0", "Transfer-Encoding: chunked", 400),
        ("1.1", "Host: a\r\nHost: b", 400),
    ],
)
def test_a_request_of_doubtful_length_ends_its_connection(cluster, version, headers, status):
    request = f"POST {SEARCH} HTTP/{version}\r\n{headers}\r\n\r\n0\r\n\r\nGET /healthz HTTP/1.1\r\n\r\n"
    assert re.findall(rb"HTTP/1.1 (\d+)", raw_exchange(cluster.node, request.encode())) == [b"%d" % status]


def test_a_target_may_be_absolute(cluster):
    assert cluster.node.request("GET", f"HTTP://search.example:80{SEARCH}?limit=0").json()["hits"] == []


@pytest.mark.parametrize("version, statuses", [("1.1", [b"100", b"200"]), ("1.0", [b"200"])])
def test_only_http_1_1_is_told_to_continue(cluster, version, statuses):
    host, port = cluster.node.address.split(":")
    head = f"POST {SEARCH} HTTP/{version}\r\nExpect: 100-continue\r\nContent-Length: 2\r\nConnection: close\r\n\r\n"
    with socket.create_connection((host, int(port)), timeout=60) as client:
        client.sendall(head.encode())
        cluster.node.search("items")  # by when the node has read the head
        first = client.recv(100) if version == "1.1" else b""
        client.sendall(b"{}")
        assert re.findall(rb"HTTP/1.1 (\d+)", first + client.makefile("rb").read()) == statuses


def test_errors_have_the_codes_that_are_documented(cluster):
    node = cluster.node
    errors = {
        "invalid_parameter": node.get(SEARCH, limit=-1),
        "invalid_cursor": node.get(SEARCH, cursor="x"),
        "malformed_request": node.get("/v1/collections/%/search"),
        "unknown_route": node.get("/v2"),
        "unknown_collection": node.request("POST", "/1/indexes/itmes/query", {}),
        "unknown_document": node.get("/v1/collections/items/docs/999"),
        "method_not_allowed": node.request("DELETE", SEARCH),
        "body_too_large": node.request("POST", SEARCH, " " * (2 << 20)),
        "headers_too_large": node.get(SEARCH, q="x" * 70_000),
        "too_stale": node.get(SEARCH, max_lag_ms=0),
    }
    for code, response in errors.items():
        assert response.json()["code"] == code

    root = Path(__file__).parents[3]
    known = set(re.findall(r'\d+, "(\w+)"', (root / "common/http/problem.cpp").read_text()))
    assert known == set(
        node.get("/openapi.json").json()["components"]["schemas"]["Problem"]["properties"]["code"]["enum"]
    )
    assert known <= set(re.findall(r"`(\w+)`", (root / "docs/http.md").read_text()))


def test_a_foreign_datagram_is_counted_and_ignored(cluster):
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as sender:
        sender.setsockopt(socket.IPPROTO_IP, socket.IP_MULTICAST_IF, socket.inet_aton("127.0.0.1"))
        for datagram in (b"x", b"\x01" * 100, bytes(1400)):
            sender.sendto(datagram, ("239.255.70.1", cluster.settings["port"]))
    wait_until(lambda: cluster.nodes[0].metric("freshet_subscribe_foreign_datagrams_total") == 3)
    assert cluster.nodes[1].metric("freshet_subscribe_foreign_datagrams_total") == 0  # it is in another group
    assert cluster.node.search("items", after_xid=cluster.primary.write())["total"] == 20


def test_openapi_lists_the_real_routes_and_parameters(cluster):
    document = cluster.node.get("/openapi.json").json()
    # Each route has a series in the metrics from the start.
    lines = cluster.node.get("/metrics").text.splitlines()
    served = {
        line.split('route="')[1].split('"')[0] for line in lines if line.startswith("freshet_http_requests_total")
    }
    listed = {
        operation["operationId"].removesuffix("_by_post")
        for path in document["paths"].values()
        for operation in path.values()
    }
    assert listed == {name for name in served if not name.startswith("peer_")} - {"other"}

    for template, operations in document["paths"].items():
        path = template.format(collection="items", id=1, index="items", facet="price")
        assert set(cluster.node.request("OPTIONS", path).headers["Allow"].lower().split(", ")) == set(operations)
        named = [
            document["components"]["parameters"][p["$ref"].split("/")[-1]]
            for p in operations.get("get", {}).get("parameters", [])
        ]
        if any(parameter["in"] == "query" for parameter in named):
            refusal = cluster.node.get(path, unheard_of=1).json()["detail"]
            accepted = set(refusal.split("the parameters are ")[1].split(", "))
            assert {p["name"] for p in named if p["in"] == "query"} - {"key"} == accepted, template


def test_status_shows_the_grid(cluster):
    def grid():
        status = cluster.node.get("/v1/status").json()
        return sorted((node["column"], node["alive"], node["status"]["ready"]) for node in status["nodes"])

    wait_until(lambda: grid() == [(0, True, True), (1, True, True)])
    assert json.loads(cluster.node.get("/v1/status").text)["generations"][0]["columns"] == 2


@pytest.mark.parametrize(
    "options, words",
    [(["--listen", "0.0.0.0:7999"], "--allow-anonymous"), (["--column", "999"], "--column"), (["--listen", "x"], "x")],
)
def test_a_wrong_call_ends_with_2(cluster, options, words):
    command = [cluster.programs / "freshet-node", "--config", cluster.config_path, *options]
    done = subprocess.run(command, capture_output=True, text=True, env=cluster.env, timeout=60)
    assert done.returncode == 2 and words in done.stderr
