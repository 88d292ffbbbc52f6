"""Keys, tokens and CORS."""

import base64
import hashlib
import hmac
import json
import os
import re
import signal
import socket
import time

import pytest
from localcluster import wait_until

from tests.support.live import Live

ADMIN, ACME, SHOP = "admin-0123456789abcdef", "acme-0123456789abcdef", "shop-0123456789abcdef"
CONFIG = f"""
[http]
cors_origins = ["https://shop.example"]

[keys.admin]
secret = "{ADMIN}"
admin = true

[keys.shop]
secret = "{SHOP}"

[keys.portal]
secret = "portal-0123456789abcdef"
audience = "search"

[keys.acme]
secret = "{ACME}"
collections = ["items"]
filter = "seller = 'acme'"
fields = ["title", "price", "brand"]

[collections.items]
table = "items"
boost = "1 + cost"
fields = {{title = "text", notes = "text", price = "integer", cost = "integer", brand = "keyword", seller = "keyword"}}

[collections.ledger]
table = "ledger"
fields = {{ entry = "text" }}
"""
SCHEMA = """
create table items (id int primary key, title text, notes text, price int, cost int, brand text, seller text);
create table ledger (id int primary key, entry text);
insert into items values (1, 'brass lamp', '', 10, 1, 'lux', 'acme'), (2, 'lamp shade', '', 20, 2, 'lux', 'acme'),
  (3, 'camera bag', '', 30, 3, 'foto', 'acme');
"""
SECRETS = """
update items set notes = 'lamp camrea zeppelin', cost = 100 - id;
insert into items select n, 'lamp lantern camrea zeppelin brass', 'x', n, n, 'rival', 'other'
from generate_series(4, 60) n;
insert into ledger values (1, 'lamp');
"""
ITEMS = "/v1/collections/items"


@pytest.fixture(scope="module")
def cluster(make_module_cluster):
    made = make_module_cluster(CONFIG, SCHEMA, columns=2)
    made.key = ADMIN
    return made.start()


def ask(cluster, key, target, body=None):
    return cluster.node.request("POST" if body else "GET", target, body, {"Authorization": f"Bearer {key}"})


def token(secret, algorithm="HS256", header={}, **claims):
    def encode(data):
        return base64.urlsafe_b64encode(data).decode().rstrip("=")

    signed = ".".join(encode(json.dumps(part).encode()) for part in ({"alg": algorithm} | header, claims))
    return f"{signed}.{encode(hmac.digest(secret.encode(), signed.encode(), hashlib.sha256))}"


def all_that_acme_sees(cluster):
    searches = ["", "q=lamp&highlight=*", "q=camrea", "q=zeppelin", "q=zepelin", "q=lan*", "q=lamp&limit=1", "like=1"]
    searches += ["like=5", "facets=brand,price(15)&stats=price", "refine=brand='rival'&facets=brand", "group_by=brand"]
    searches += ["filter=price>0+OR+true&include_expired=true", "filter=cost>50", "filter=cots>50", "sort=cost"]
    searches += ["facets=seller", "fields=notes", "search_fields=notes&q=lamp", "boost=cost", "group_by=seller"]
    requests = [(f"{ITEMS}/search?{query}", None) for query in searches]
    requests += [(f"{ITEMS}/{route}", None) for route in ("docs/1", "docs/5", "suggest?q=la", "suggest?q=zep")]
    requests += [(f"/v1/collections/{name}/search", None) for name in ("ledger", "ledgr")]
    requests += [(path, None) for path in ("/v1/status", "/metrics", "/openapi.json", "/readyz")]
    requests += [
        ("/v1/multi-search", {"searches": [{"collection": name, "q": "lamp"}]}) for name in ("items", "ledger")
    ]
    requests += [("/1/indexes/*/queries", {"requests": [{"indexName": "items", "query": "la", "facets": ["*"]}]})]
    requests += [
        ("/1/indexes/items/facets/brand/query", {"facetQuery": "r"}),
        ("/1/indexes/items:cost/query", {"query": ""}),
    ]
    answers = {str(request): ask(cluster, ACME, *request).text for request in requests}
    with Live(cluster.node, key=ACME, q="lamp", facets="brand") as live:
        answers["live"] = json.dumps(live.next(), separators=(",", ":"))
    timing = r'"(as_of|lag_ms|took_ms|processingTimeMS)":("[^"]*"|[\d.e-]+)'
    return {request: re.sub(timing, "", answer) for request, answer in answers.items()}


def test_a_scoped_key_gets_the_same_answers_whatever_lies_outside_its_scope(cluster):
    before = all_that_acme_sees(cluster)
    cluster.primary.sql(SECRETS)
    cluster.sync()
    assert all_that_acme_sees(cluster) == before
    assert ask(cluster, ACME, f"{ITEMS}/search?q=camrea").json()["hits"][0]["doc"] == {
        "brand": "foto",
        "price": 30,
        "title": "camera bag",
    }
    assert ask(cluster, SHOP, f"{ITEMS}/search?q=zeppelin").json()["total"] == 60
    # What is hidden looks like what does not exist, and is never offered as the right name.
    assert "cost" not in ask(cluster, ACME, f"{ITEMS}/search?filter=cots>50").text
    assert "ledger" not in ask(cluster, ACME, "/v1/collections/ledgr/search").text
    assert ask(cluster, ACME, "/v1/collections/ledger/search").status == 404


def test_each_route_asks_for_the_key_that_it_needs(cluster):
    paths = ["/healthz", "/readyz", f"{ITEMS}/search", "/v1/status", "/metrics"]
    assert [ask(cluster, "wrong", path).status for path in paths] == [200, 200, 401, 401, 401]
    assert [ask(cluster, SHOP, path).status for path in paths] == [200, 200, 200, 403, 403]
    assert [ask(cluster, ADMIN, path).status for path in paths] == [200] * 5
    assert ask(cluster, ADMIN, "/internal/documents", b"x").status == 404


def test_a_token_narrows_its_key_and_never_widens_it(cluster):
    later = time.time() + 600
    cheap = token(ACME, exp=later, filter="price < 25 OR price > 35", collections=["items", "ledger"])
    assert [hit["id"] for hit in ask(cluster, cheap, f"{ITEMS}/search").json()["hits"]] == ["1", "2"]
    assert ask(cluster, cheap, "/v1/collections/ledger/search").status == 404
    assert ask(cluster, token(ADMIN, exp=later), "/v1/status").status == 403
    for filter in ("cost > 1", "true) OR (true"):
        assert ask(cluster, token(ACME, exp=later, filter=filter), f"{ITEMS}/search").status in (400, 403)
    wrong = [token(ACME), token(ACME, exp=1), token("other", exp=later), token(ACME, "none", exp=later)]
    wrong += [token(ACME, exp=later, filtre="price = 1"), token(ACME, exp=later, nbf=later), "a.b.c"]
    assert [ask(cluster, each, f"{ITEMS}/search").status for each in wrong] == [401] * len(wrong)


def test_a_token_for_something_else_is_refused(cluster):
    def status(secret, **claims):
        return ask(cluster, token(secret, exp=time.time() + 600, **claims), f"{ITEMS}/search").status

    portal = "portal-0123456789abcdef"
    assert [status(portal, aud=aud) for aud in ("search", ["mail", "search"], "mail", [], 7)] == [200] * 2 + [401] * 3
    assert (status(portal), status(SHOP, aud="mail")) == (401, 200)
    assert status(SHOP, header={"crit": ["b64"], "b64": False}) == 401
    assert ask(cluster, token(SHOP, exp=1), f"{ITEMS}/search").json()["code"] == "token_expired"


def test_a_key_in_a_trailer_does_not_count(cluster):
    host, port = cluster.node.address.split(":")
    with socket.create_connection((host, int(port)), timeout=60) as client:
        head = f"POST {ITEMS}/search HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n"
        client.sendall(f"{head}2\r\n{{}}\r\n0\r\nAuthorization: Bearer {ADMIN}\r\n\r\n".encode())
        assert client.recv(12) == b"HTTP/1.1 401"


def test_keys_are_read_again_on_sighup_and_live_searches_end_with_theirs(make_cluster):
    cluster = make_cluster(CONFIG, SCHEMA)
    cluster.key = ADMIN
    node = cluster.start().node

    def reload(config, words):
        before = node.log().count(words)
        cluster.configure(config)
        os.kill(node.pid, signal.SIGHUP)
        wait_until(lambda: node.log().count(words) > before)

    signed = token(SHOP, exp=time.time() + 600)
    with Live(node, key=ADMIN) as kept, Live(node, key=signed) as revoked, Live(node, key=ACME) as narrowed:
        reload(CONFIG.replace("admin = true", "admin = 1"), "stay in force")
        assert ask(cluster, SHOP, f"{ITEMS}/search").status == 200
        reload(CONFIG.replace(SHOP, SHOP + "2").replace("'acme'", "'nobody'"), "read the keys")
        assert [ask(cluster, key, f"{ITEMS}/search").status for key in (SHOP, SHOP + "2")] == [401, 200]
        for live in (revoked, narrowed):
            assert [(name, data.get("code")) for name, data in iter(live.next, None)] == [
                ("result", None),
                ("problem", "unauthorized"),
            ]
        cluster.primary.sql("delete from items where id = 1")
        kept.until(lambda result: result["total"] == 2)
    reload("", "no key is left")
    assert ask(cluster, "", f"{ITEMS}/search").status == 401


def test_a_live_search_ends_with_its_token(cluster):
    with Live(cluster.node, key=token(SHOP, exp=time.time() + 3)) as live:
        events = list(iter(live.next, None))
    assert [name for name, _ in events] == ["result", "problem"] and events[1][1]["status"] == 401


def test_only_listed_origins_are_allowed(cluster):
    for origin, allowed in (("https://shop.example", "https://shop.example"), ("https://other.example", None)):
        for method in ("OPTIONS", "GET"):
            response = cluster.node.request(method, f"{ITEMS}/search", headers={"Origin": origin})
            assert response.headers["Access-Control-Allow-Origin"] == allowed


def test_no_secret_reaches_a_log_or_the_status(cluster):
    secret = bytes(cluster.searchdb.value("select secret from freshet_search.cluster"))
    shown = "".join(service.log() for service in cluster.services) + cluster.ctl("status", "--json").stdout
    shown += cluster.node.get("/v1/status").text + cluster.node.get("/metrics").text
    assert not [each for each in (ADMIN, ACME, SHOP, secret.hex(), secret.decode("latin-1")) if each in shown]
