"""`freshetctl apply`: settings, keys and fields change while searches go on."""

import http.client
import os
import signal
import ssl
import subprocess

import pytest
from localcluster import free_port, wait_until

from tests.support.capture import assert_prices_match, bidding, repeating, status
from tests.support.live import Live

SCHEMA = """
create table items (id bigint primary key, title text, notes text, price integer, colour text);
insert into items select n, case when n % 2 = 0 then 'lamp' else 'desk' end,
  case when n % 2 = 1 then 'lamp' else 'desk' end,
                         n, 'red' from generate_series(1, 20) n;
create table rules (id serial primary key, query text, pin text[]);
create table books (id int primary key, title text, price numeric);
insert into books select n, 'book ' || n, n from generate_series(1, 30) n;
"""
OPS, OLD, NEW = (f"{name}-0123456789abcdef" for name in ("ops", "old", "new"))
COLLECTIONS = """
[collections.items]
table = "items"
rules_from = "select * from rules"
fields = { title = { type = "text", weight = 3 }, notes = "text", price = "integer" }

[collections.books]
table = "books"
fields = { title = "text", price = "integer" }
"""
KEYS = f"""
[keys.ops]
secret = "{OPS}"
admin = true

[keys.shop]
secret = "{OLD}"
"""
CONFIG = COLLECTIONS + KEYS


def asks(node, key, **headers):
    return node.request("GET", "/v1/collections/items/search", headers={"Authorization": f"Bearer {key}"} | headers)


def apply(cluster, config, *options):
    cluster.configure(config)
    return cluster.ctl("apply", *options)


def generation(cluster):
    return cluster.searchdb.value("select id from freshet_search.generation where state = 'current'")


def start_node_with(cluster, config, *options, **arguments):
    """A node of column 0 with a file of its own."""
    shared = cluster.config_path
    cluster.config_path = cluster.directory / f"node{len(cluster.nodes)}.toml"
    cluster.configure(config)
    node = cluster.start_node(0, *options, **arguments)
    node.config_path, cluster.config_path = cluster.config_path, shared
    return node


@pytest.fixture
def cluster(make_cluster):
    cluster = make_cluster(CONFIG, SCHEMA)
    cluster.key = OPS
    return cluster


def test_a_synonym_a_pin_a_weight_and_a_key_change_under_searches_and_bids(cluster):
    cluster.configure(CONFIG, columns=2)
    nodes = cluster.start().nodes
    served, logged = generation(cluster), cluster.feeders[0].log()

    def everywhere(**params):
        answers = [node.ids("items", limit=1, **params) for node in nodes]
        assert answers[0] == answers[1]
        return answers[0]

    with bidding(cluster), repeating(lambda: [node.search("items", q="lamp") for node in nodes]):
        config = CONFIG.replace("rules_from", 'synonyms = [["lamp", "luminaire"]]\nrules_from')
        assert "items: change synonyms, with no scan" in apply(cluster, config, "--dry-run").stdout
        assert everywhere(q="luminaire") == []
        assert "hold on 2 of 2 live nodes" in apply(cluster, config).stdout
        assert everywhere(q="luminaire") == ["2"]

        config = config.replace("weight = 3", "weight = 0.1")
        assert "items: change the weight of title, with no scan" in apply(cluster, config).stdout
        assert everywhere(q="lamp") == ["1"]

        xid = cluster.primary.write("insert into rules (query, pin) values ('lamp', '{8}')")
        assert everywhere(q="lamp", after_xid=xid) == ["8"]

        with Live(nodes[1], key=OLD) as live:
            live.next()
            said = apply(cluster, config.replace(OLD, NEW))
            assert "keys.shop: change" in said.stdout and NEW not in said.stdout + said.stderr
            assert [asks(node, key).status for key in (OLD, NEW) for node in nodes] == [401, 401, 200, 200]
            assert list(iter(live.next, None))[-1][1]["code"] == "unauthorized"
    assert generation(cluster) == served and "scan" not in cluster.feeders[0].log().removeprefix(logged)
    assert_prices_match(cluster)
    assert cluster.ctl("init", "--check", check=False).returncode == 0
    assert "Nothing is due" in cluster.ctl("apply", "--dry-run").stdout


def test_a_cursor_goes_on_in_the_order_of_its_first_page(cluster):
    def with_boost(boost):
        return CONFIG.replace("rules_from", f'boost = "{boost}"\nrules_from')

    cluster.configure(with_boost("price"))
    node = cluster.start().node
    search = {"q": "lamp", "filter": "price > $least", "params": '{"least": 0}'}
    expected = node.ids("items", limit=20, **search)
    page = node.search("items", limit=5, **search)
    seen = [hit["id"] for hit in page["hits"]]
    for config in (with_boost("1 / price"), CONFIG.replace("weight = 3", "weight = 0.1"), with_boost("2")):
        apply(cluster, config)
        assert node.ids("items", limit=20, **search) != expected
        page = node.search("items", limit=5, cursor=page["next"], **search)
        seen += [hit["id"] for hit in page["hits"]]
    assert seen == expected


def test_a_changed_field_rebuilds_its_own_collection_alone(cluster):
    cluster.primary.sql("insert into books select n, repeat(md5(n::text), 100), n from generate_series(31, 1600) n")
    cluster.primary.sql(
        "update books set price = 0.5 where id = 3; insert into rules (query, pin) values ('lamp', '{7}')"
    )
    node, feeder = cluster.start().node, cluster.feeders[0]
    wait_until(lambda: cluster.searchdb.value("select count(*) from freshet_search.base") > 1, "the log to be folded")
    cluster.primary.sql("delete from books where id % 5 = 0; update books set price = 7 where id % 4 = 0")
    cluster.sync()
    logged = feeder.log()

    churn = "update books set price = price + 1 where id = (select 4 + floor(random() * 1600)::int)"
    config = CONFIG.replace('notes = "text"', 'notes = "text", colour = "keyword"')
    with cluster.primary.connect() as db, repeating(lambda: (db.execute(churn), node.search("items", q="lamp"))):
        said = apply(cluster, config).stdout
    assert "items: rebuild by a scan" in said and "books: copy from the search DB" in said
    assert node.search("items", filter="colour = 'red'")["total"] == 20 and node.ids("items", q="lamp")[0] == "7"
    news = feeder.log().removeprefix(logged)
    assert "collection items: scanned" in news and "collection books: copied" in news and "books: scanned" not in news
    assert "1 of 1280 rows of books" in cluster.ctl("verify").stdout
    assert [(row["collection"], row["id"]) for row in status(cluster)["set_aside"]] == [("books", "3")]

    cluster.configure(config, columns=2)
    cluster.start_node(1)
    assert "by a scan" not in cluster.ctl("apply").stdout
    assert "No live node has drifted" in cluster.ctl("verify").stdout
    assert [node.ids("items", q="lamp")[0] for node in cluster.nodes] == ["7", "7"]
    logged = feeder.log()
    cluster.ctl("reindex")
    assert "collection books: scanned" in feeder.log().removeprefix(logged)


def test_it_sets_up_empty_databases_and_abandons_a_build_that_is_no_longer_wanted(cluster):
    assert "items: build by a scan" in cluster.ctl("apply", "--dry-run").stdout
    assert cluster.primary.value("select to_regnamespace('freshet')") is None
    assert "No node is running" in cluster.ctl("apply").stdout
    assert cluster.ctl("init", "--check", check=False).returncode == 0
    cluster.start().feeders[0].stop()
    served = generation(cluster)
    changed = CONFIG.replace('notes = "text"', 'notes = "keyword"')
    apply(cluster, changed, "--no-wait")
    assert "go on building" in apply(cluster, changed, "--no-wait").stdout
    assert "abandon its build" in apply(cluster, CONFIG).stdout
    assert cluster.searchdb.sql("select id from freshet_search.generation where state <> 'retired'") == [(served,)]
    cluster.configure(CONFIG.replace("admin = true", "admin = 1"))
    assert cluster.ctl("apply", check=False).returncode == 2


def test_a_node_without_keys_takes_the_applied_ones_and_one_with_its_own_keeps_them(cluster):
    cluster.env["SHOP_KEY"] = 'a"quote\\and${braces}'
    config = CONFIG.replace(OLD, "${SHOP_KEY}") + '[http]\ncors_origins = ["https://shop.example"]\n'
    apply(cluster, config)
    shop = cluster.env.pop("SHOP_KEY")
    cluster.configure(COLLECTIONS)
    cluster.start_feeder()
    data = ("--data-dir", cluster.directory / "data")
    bare = start_node_with(cluster, "", *data, address=f"0.0.0.0:{free_port()}")
    own = start_node_with(cluster, KEYS + "[http]\nmax_live = 5\n")
    cluster.sync()
    assert [asks(bare, key).status for key in (shop, OLD, "")] == [200, 401, 401]
    assert [asks(own, key).status for key in (shop, OLD)] == [401, 200]
    for node in (bare, own):
        assert asks(node, OPS, Origin="https://shop.example").headers["Access-Control-Allow-Origin"]

    said = apply(cluster, CONFIG.replace(OLD, NEW) + "[http]\nmax_live = 0\n")
    assert f"{own.address} keeps the [keys] and [http] of its own file" in said.stderr
    assert [asks(node, key).status for node in (bare, own) for key in (shop, OLD, NEW)] == [
        401,
        401,
        200,
        401,
        200,
        401,
    ]
    assert not asks(bare, OPS, Origin="https://shop.example").headers["Access-Control-Allow-Origin"]
    with Live(bare, key=OPS) as refused, Live(own, key=OPS) as admitted:
        assert (refused.response.status, admitted.response.status) == (503, 200)

    text = own.config_path.read_text()
    own.config_path.write_text(text.replace(OLD, "${UNSET}"))
    failed = cluster.ctl("apply", check=False)
    assert failed.returncode == 1 and "UNSET" in failed.stderr and asks(own, OLD).status == 200
    own.config_path.write_text(text.replace(OLD, NEW))
    os.kill(own.pid, signal.SIGHUP)
    wait_until(lambda: asks(own, NEW).status == 200, "the file to be read again")

    bare.stop()
    cluster.env["FRESHET_SEARCHDB_URL"] = f"host=127.0.0.1 port={free_port()}"
    bare = start_node_with(cluster, "", *data, address=bare.address)
    bare.wait_ready()
    assert [asks(bare, key).status for key in (NEW, "")] == [200, 401]


def test_a_boost_that_every_search_would_refuse_is_not_applied(cluster):
    cluster.start()
    cluster.configure(CONFIG.replace("rules_from", 'boost = "CASE WHEN prise < 3 THEN 2 END"\nrules_from'))
    refused = cluster.ctl("apply", check=False)
    assert refused.returncode == 2 and 'did you mean "price"' in refused.stderr
    assert asks(cluster.node, OLD).status == 200


def test_a_frozen_node_is_named(cluster):
    node = cluster.start().node
    os.kill(node.pid, signal.SIGSTOP)
    try:
        # It must not count as dead by the time that apply looks.
        cluster.searchdb.sql("update freshet_search.member set seen_at = now() + interval '1 hour' where role = 'node'")
        failed = cluster.ctl("apply", "--timeout", 0, check=False)
    finally:
        os.kill(node.pid, signal.SIGCONT)
    assert failed.returncode == 1 and f"{node.address} has not taken the settings" in failed.stderr


def test_tls_is_turned_on_without_a_restart(cluster):
    node = cluster.start().node
    cert, key = cluster.directory / "node.crt", cluster.directory / "node.key"
    config = CONFIG + f'[http]\ntls_cert = "{cert}"\ntls_key = "{key}"\n'
    cluster.configure(config)
    assert "cannot read a PEM certificate" in cluster.ctl("apply", check=False).stderr
    assert asks(node, OPS).status == 200
    make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=node".split()
    subprocess.run([*make, "-out", cert, "-keyout", key], check=True, capture_output=True)
    cluster.ctl("apply")
    assert asks(node, OPS).json()["code"] == "tls_required"
    secure = http.client.HTTPSConnection(node.address, context=ssl._create_unverified_context())
    secure.request("GET", "/v1/collections/items/search", headers={"Authorization": f"Bearer {OPS}"})
    assert secure.getresponse().status == 200
    secure.close()
