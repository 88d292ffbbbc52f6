"""One set of cases for the TypeScript client and both Python ones, installed outside the checkout."""

import base64
import hmac
import json
import sys
import time
from decimal import Decimal
from pprint import pformat

import jsonschema
import pytest
from localcluster import free_port, wait_until

from tests.clients.installed import ROOT, Driver, Refused, install, run
from tests.support.events import await_empty_queue, dead_letters
from tests.support.webhook import Webhook

KEY, NARROW = "shop-" + 32 * "s", "narrow-" + 32 * "n"
SECRET, OTHER_SECRET = ("whsec_" + base64.b64encode(32 * letter).decode() for letter in (b"a", b"b"))
AWKWARD = ["O'Brien", "' OR seller <> '", "''", '"', "\\", "\\'", "$x {} ${y}", "‘é’ 🙂", "a/b?c#d%2F +", "..", ".", ""]
SCHEMA = """
create table items (
  id bigint primary key, title text, seller text, tags text[], category text, price numeric, serial bigint,
  weight float8, sold boolean, ends_at timestamptz, lat float8, lon float8, specifics jsonb, extra jsonb,
  "a ""b" int, photo real[]);
insert into items (id, title, seller, price) select n, 'lamp ' || n, 's' || n % 3, n from generate_series(1, 25) n;
insert into items values
  (9223372036854775807, 'vase 12345678901234567890', 'big', '{a,b}', 'A > B', 92233720368547758.07,
   -9223372036854775808, 1e20, true, '2030-01-02 03:04:05Z', 48.1, 11.6, '{"it''s \\"": 7}',
   '[9007199254740993, 0.1234567890123456789]', 1, '{0.5,1}'),
  (0, 'vase', 'small', '{}', 'A', 0.10, 9007199254740991, 'infinity', false, 'infinity', 0, 0, '{}', '"x"', 2, null);
create table names (name text primary key);
"""
CONFIG = """
[analytics]

[collections.items]
table = "items"
[collections.items.fields]
title = "text"
seller = "keyword"
tags = "keyword"
category = "path"
price = "decimal"
serial = "integer"
weight = "float"
sold = "boolean"
ends_at = "timestamp"
place = "geo"
specifics = "attributes"
extra = "json"
photo = {{ type = "vector", dimensions = 2 }}
'a "b' = "integer"

[collections.1st-names]
table = "names"
fields = {{ name = "keyword" }}

[collections.1st_names]
table = "names"
fields = {{ name = "text" }}

[keys.shop]
secret = "{key}"
admin = true
[keys.narrow]
secret = "{narrow}"
collections = ["items"]
fields = ["title"]

[consumers.mailer]
events = ["MAIL"]
roles = []
max_attempts = 2
backoff = "10ms"

[consumers.hook]
events = ["HOOK"]
roles = []
webhook = "{hook}"
secret = "{secret}"
readback = "select serial, price, '‘é’' as text from items where id = $1::bigint"
"""
BIG = "9223372036854775807"

pytestmark = pytest.mark.timeout(180)


@pytest.fixture(scope="module")
def hook():
    with Webhook() as server:
        yield server


@pytest.fixture(scope="module")
def cluster(make_module_cluster, hook):
    cluster = make_module_cluster(CONFIG.format(key=KEY, narrow=NARROW, hook=hook.url, secret=SECRET), SCHEMA)
    cluster.primary.sql("insert into names select unnest(%s::text[])", [AWKWARD])
    cluster.key = KEY
    cluster.start(replicas=2).start_worker()
    return cluster


@pytest.fixture(scope="module")
def application(tmp_path_factory):
    return install(tmp_path_factory.mktemp("packages"), "packages")


@pytest.fixture(scope="module", params=Driver.COMMANDS)
def driver(request, application):
    with Driver(application, request.param) as driver:
        yield driver


@pytest.fixture
def client(driver, cluster):
    connect(driver, cluster.nodes)
    yield driver
    for node in cluster.nodes:
        node.thaw() if node.exit_code is None else node.start()
    cluster.sync()


def connect(client, nodes, **options):
    client.connect(**{"nodes": [getattr(node, "url", node) for node in nodes], "key": KEY, "retry_s": 5} | options)


def refusal(call, **options):
    with pytest.raises(Refused) as raised:
        call(**options)
    return raised.value.code, raised.value.status


def where(template, *values):
    return {"$where": [template, *values]}


def test_it_searches_pages_and_suggests(client, cluster):
    result = client.search(name="items", q="lamp", sort=["price:desc"], limit=2, facets=["seller"], fields=["title"])
    assert [hit["doc"] for hit in result["hits"]] == [{"title": "lamp 25"}, {"title": "lamp 24"}]
    assert (result["total"], result["facets"]["seller"][0]) == (25, {"value": "s1", "count": 9})
    assert client.hits(name="items", q="lamp", sort="price:asc", limit=4, offset=2) == [str(n) for n in range(3, 26)]
    assert client.suggest(name="items", q="lam") == [{"text": "lamp", "count": 25}]
    searches = [{"collection": "items", "q": "vase"}, {"collection": "1st-names"}]
    results = client.multi_search(searches=searches, after="now")["results"]
    assert [result["total"] for result in results] == [2, len(AWKWARD)]


def test_it_takes_a_vector_as_a_model_gives_it(client):
    [hit] = client.search(name="items", vector={"$floats": [0.1, 0.2]}, fields=["title"])["hits"]
    assert (hit["id"], float(hit["similarity"])) == (BIG, pytest.approx(1))


def test_it_reports_clicks(client):
    counted, blank = (client.search(name="items", q=q)["query_id"] for q in ("lamp", ""))
    assert client.click(name="items", query_id=counted, position=3) is True
    assert client.click(name="items", query_id=blank) is False
    assert refusal(client.click, name="items", query_id="x") == ("invalid_parameter", 400)


def test_it_gets_a_document_whatever_its_id(client):
    assert [client.get(name="1st-names", id=name) for name in AWKWARD] == [{"name": name} for name in AWKWARD]
    assert client.get(name="items", id="3", fields=["title", "seller"]) == {"title": "lamp 3", "seller": "s0"}
    assert [client.get(name="items", id=id) for id in ("404", "x", "..", "")] == 4 * [None]


def test_no_number_loses_a_digit(client):
    doc = client.get(name="items", id=BIG)
    numbers = [Decimal(number) for number in (doc["price"], doc["serial"], *doc["extra"])]
    exact = ["92233720368547758.07", "-9223372036854775808", "9007199254740993", "0.1234567890123456789"]
    assert numbers == [Decimal(digits) for digits in exact]
    assert doc["title"] == "vase 12345678901234567890"
    assert client.get(name="items", id="0")["serial"] == 9007199254740991
    least = {"$int": "-9223372036854775808"}
    assert client.hits(name="items", filter=where("serial = {}", least)) == [BIG]
    assert client.hits(name="items", filter="serial = $n", params={"n": least}) == [BIG]


def test_text_never_becomes_syntax(client):
    for name in AWKWARD:
        assert client.hits(name="1st-names", filter=where("name = {}", name)) == [name]
    assert client.hits(name="1st-names", filter=where("name IN {}", AWKWARD[:5])) == sorted(AWKWARD[:5])
    for filter in [where("name = '{}'", "x"), where("name = {}", {"text": "name"})]:
        assert refusal(client.search, name="1st-names", filter=filter)[0] == "TypeError"
    chosen = where("{} = 1", {"$field": ['price" > 0 OR "price']})
    assert refusal(client.search, name="items", filter=chosen) == ("invalid_parameter", 400)


@pytest.mark.parametrize(
    "filter, ids",
    [
        (where("price BETWEEN {} AND {}", -1, 1.5), ["0", "1"]),
        (where("sold = {} AND ends_at = {}", True, {"$time": "2030-01-02T04:04:05+01:00"}), [BIG]),
        (where("{} = {}", {"$field": ["specifics", "it's \""]}, 7), [BIG]),
        (where("{} = {}", {"$field": ['a "b']}, 2), ["0"]),
        (where("seller IN {} OR price = {}", [], None), []),
        (where("seller NOT IN {} AND price = 4", []), ["4"]),
        ({"$all": [where("price = 1 OR price = 2"), where("seller = {}", "s2"), {"$all": []}]}, ["2"]),
        ({"$any": [where("price = {}", 3), {"$any": []}]}, ["3"]),
    ],
)
def test_filters_are_built(client, filter, ids):
    assert client.hits(name="items", filter=filter) == ids


def test_errors_have_codes(client, cluster):
    assert refusal(client.search, name="itmes") == ("unknown_collection", 404)
    assert refusal(client.get, name="itmes", id="1") == ("unknown_collection", 404)
    assert refusal(client.search, name="items", cursor="x") == ("invalid_cursor", 400)
    client.follow(name="items", filter="price >")
    assert refusal(client.next) == ("invalid_parameter", 400)
    connect(client, cluster.nodes, key="wrong")
    assert refusal(client.search, name="items") == ("unauthorized", 401)
    connect(client, [f"http://127.0.0.1:{free_port()}"], retry_s=0.2)
    assert refusal(client.search, name="items") == ("unreachable", 0)
    assert refusal(client.connect, nodes=["127.0.0.1:7480"], key=KEY, retry_s=1)[0] == "TypeError"


def test_it_spreads_requests(client, cluster):
    def counts():
        return [node.metric("freshet_http_requests_total", route="search") for node in cluster.nodes]

    before = counts()
    for _ in range(10):
        client.search(name="items")
    wait_until(lambda: counts() == [count + 5 for count in before], "five searches on each node", 10)


def test_no_search_fails_when_a_node_is_killed_or_frozen(client, cluster):
    def totals():
        return [client.search(name="items", q="lamp", timeout_ms=1000)["total"] for _ in range(6)]

    assert totals() == 6 * [25]
    cluster.nodes[0].kill()
    assert totals() == 6 * [25]
    cluster.nodes[0].start()
    cluster.sync()
    cluster.nodes[1].freeze()
    assert totals() == 6 * [25]


def test_it_waits_as_long_as_retry_after_says(client):
    arrivals = []

    def status(_):
        arrivals.append(time.monotonic())
        return 429 if len(arrivals) == 1 else 400

    with Webhook(status, headers={"Retry-After": "1"}) as proxy:
        connect(client, [proxy.url])
        assert refusal(client.search, name="items") == ("bad_answer", 400)
        assert len(arrivals) == 2 and arrivals[1] - arrivals[0] > 0.99
    with Webhook(lambda _: 503, headers={"Retry-After": "Fri, 01 Jan 2100 00:00:00 GMT"}) as proxy:
        connect(client, [proxy.url])
        assert refusal(client.search, name="items") == ("bad_answer", 503)
        assert len(proxy.requests) == 1


def see_new_price(client, cluster):
    price = cluster.primary.value("update items set price = price + 100 where id = 25 returning price")
    while Decimal(client.next()["hits"][0]["doc"]["price"]) != price:
        pass


def test_a_live_search_outlasts_restarts_and_a_frozen_node(client, cluster):
    first, second = cluster.nodes
    second.kill()
    client.follow(name="items", filter="_id = 25", heartbeat_ms=1000)
    see_new_price(client, cluster)
    second.start()
    first.freeze()
    see_new_price(client, cluster)
    first.kill()
    second.stop()
    first.start()
    see_new_price(client, cluster)
    assert "unreachable" in client.unfollow()


def test_tokens_narrow_a_key_and_are_renewed(client, cluster):
    claims = {"filter": where("seller = {}", "big"), "collections": ["items"], "fields": ["seller"]}
    connect(client, cluster.nodes, key=client.sign(secret=KEY, expires_in=600, **claims))
    assert [hit["doc"] for hit in client.search(name="items")["hits"]] == [{"seller": "big"}]
    assert refusal(client.search, name="1st-names") == ("unknown_collection", 404)
    connect(client, cluster.nodes, key=client.sign(secret=KEY, expires_in=-1))
    assert refusal(client.search, name="items") == ("token_expired", 401)
    assert refusal(client.sign, secret=KEY, expires_in=600, filters="seller = 'big'")[0] == "TypeError"

    connect(client, cluster.nodes, renew=2)
    client.follow(name="items", filter="_id = 25")
    see_new_price(client, cluster)
    expired_at = time.time() + 2
    wait_until(lambda: time.time() > expired_at, "the token to expire")
    see_new_price(client, cluster)
    assert "token_expired" in client.unfollow()


def test_it_checks_a_webhook(client, cluster, hook):
    hook.requests.clear()
    cluster.primary.sql("select freshet.emit('HOOK', %s)", [BIG])
    request = wait_until(lambda: hook.requests, "the webhook")[0]
    sent = {"secrets": [OTHER_SECRET, SECRET], "headers": dict(request.headers), "body": request.body.decode()}
    event = client.verify(**sent)
    assert (event["key"], int(event["row"]["serial"]), event["row"]["text"]) == (BIG, -(2**63), "‘é’")

    def signed_at(timestamp):
        signature = hmac.digest(32 * b"a", f"1.{timestamp}.".encode() + request.body, "sha256")
        signatures = f"v2,x v1,{base64.b64encode(signature).decode()}"
        return {"Webhook-Id": "1", "Webhook-Timestamp": str(timestamp), "Webhook-Signature": signatures}

    now = int(time.time())
    assert client.verify(**sent | {"headers": signed_at(now - 200)}) == event
    wrong_headers = [{}, signed_at(now - 400), signed_at(now + 400), signed_at(now) | {"Webhook-Id": "2"}]
    for change in [{"secrets": OTHER_SECRET}, {"body": sent["body"] + " "}] + [{"headers": h} for h in wrong_headers]:
        assert refusal(client.verify, **sent | change)[0] == "bad_signature"


def test_a_consumer_acknowledges_retries_and_keeps_its_leases(client, cluster):
    keys = ["bad", *"abcdefg"]
    cluster.primary.sql("delete from freshet.dead_letters; delete from freshet.queue")
    xid = cluster.primary.write("select freshet.emit('MAIL', key) from unnest(%s::text[]) key", [keys])
    # The batch takes longer than its lease.
    seen = client.consume(url=cluster.primary.url, consumer="mailer", count=9, lease_s=4.5, work_s=0.7)
    assert sorted((event["key"], event["attempt"]) for event in seen) == sorted([(k, 1) for k in keys] + [("bad", 2)])
    assert {(event["name"], event["xid"]) for event in seen} == {("MAIL", xid)}
    await_empty_queue(cluster)
    (dead,) = dead_letters(cluster)
    assert dead["key"] == "bad" and "stamps" in dead["error"]


def test_both_install_from_a_git_url(tmp_path, cluster):
    application = install(tmp_path, "git")
    for kind in ("typescript", "python"):
        with Driver(application, kind) as client:
            connect(client, cluster.nodes)
            assert client.search(name="items", q="lamp")["total"] == 25


def sample_documents(cluster, **options):
    path = "/v1/collections/items/docs/"
    return [cluster.node.get(path + id).json(**options)["doc"] for id in (BIG + "?fields=*,photo", "0", "1")]


def test_typescript_types_fit_real_documents(application, cluster):
    (application / "docs.ts").write_text(cluster.ctl("types", "--lang", "typescript").stdout)
    (application / "use.ts").write_text(
        f"""import {{ Client, where }} from "freshet";
        import type {{ Collections, ItemsDoc }} from "./docs.js";
        export const real: ItemsDoc[] = {json.dumps(sample_documents(cluster))};
        const client = new Client<Collections>({{ nodes: [] }});
        const {{ doc }} = (await client.collection("items").search({{ filter: where`price < ${{5}}` }})).hits[0];
        export const tags: string[] | null = doc.tags;
        // @ts-expect-error
        export const serial: number | null = doc.serial;
        // @ts-expect-error
        doc.titel;
        // @ts-expect-error
        client.collection("itmes");"""
    )
    options = ["--strict", "--noEmit", "--module", "nodenext", "--target", "es2022", "--skipDefaultLibCheck"]
    run(ROOT / "node_modules/.bin/tsc", *options, "use.ts", folder=application)


def test_python_types_fit_real_documents(application, cluster):
    (application / "docs.py").write_text(cluster.ctl("types", "--lang", "python").stdout)
    (application / "use.py").write_text(
        f"""from decimal import Decimal
import freshet
from docs import ItemsDoc
real: list[ItemsDoc] = {pformat(sample_documents(cluster, parse_float=Decimal))}
def use(client: freshet.Client) -> None:
    doc = client.collection("items", ItemsDoc).search(q="lamp")["hits"][0]["doc"]
    tags: list[str] | None = doc["tags"]
    price: str | None = doc["price"]  # type: ignore[assignment]
    doc["titel"]  # type: ignore[typeddict-item]
"""
    )
    options = ["--follow-imports=silent", "--no-site-packages"]  # httpx is slow to check
    run(sys.executable, "use.py", folder=application)
    run(sys.executable, "-m", "mypy", "--strict", *options, "use.py", folder=application)
    refused = cluster.ctl("types", "--lang", "go", check=False)
    assert refused.returncode == 2 and "typescript or python" in refused.stderr


def test_openapi_types_what_a_key_can_see(cluster):
    components = cluster.node.get("/openapi.json").json()["components"]
    hit = jsonschema.Draft202012Validator({"$ref": "#/components/schemas/Hit", "components": components})
    for doc in sample_documents(cluster):
        hit.validate({"id": "1", "score": 1, "doc": doc})
        assert not hit.is_valid({"id": "1", "score": 1, "doc": doc | {"tags": "a"}})
    assert {name for name in components["schemas"] if "Doc" in name} == {
        "Document",
        "ItemsDoc",
        "_1stNamesDoc",
        "_1stNamesDoc_",
    }
    narrow = cluster.node.request("GET", "/openapi.json", headers={"Authorization": f"Bearer {NARROW}"})
    assert list(narrow.json()["components"]["schemas"]["ItemsDoc"]["properties"]) == ["title"]
    assert "1st" not in narrow.text
