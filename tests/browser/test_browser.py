"""Starts the clusters that the browser tests beside this file need, and runs those in Node."""

import csv
import json
import os
import subprocess
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from marketplace.demo import configure
from marketplace.generator import generate
from marketplace.photos import upload_photos

from tests.examples.market import make_market, serving, serving_storefront

HERE = Path(__file__).resolve().parent
SHOPPER, OPERATOR = "shopper-" + 32 * "s", "operator-" + 32 * "o"
VARIANTS_SCHEMA = """
create table variants (
  id serial primary key, handle text, title text, body text, vendor text, price numeric(8, 2), options jsonb)
"""
VARIANTS_CONFIG = """
[collections.variants]
table = "variants"
distinct = "handle"
[collections.variants.fields]
handle = "keyword"
title = "text"
body = "text"
vendor = { type = "keyword", fold = true }
price = "decimal"
options = "attributes"
"""
TUNING_SCHEMA = """
create table items (id int primary key, title text, body text, price int);
insert into items values (1, 'Brass lamp', 'Old', 40), (2, 'Desk lamp', 'Of brass', 20), (3, 'Oak lamp', 'Tall', 90);
create table rules (id int primary key, query text, context text, pin text[], hide text[], boost text);
insert into rules values (7, 'lamp', 'sale', '{3}', '{1}', '2');
"""
TUNING_CONFIG = """
[collections.items]
table = "items"
rules_from = "select * from rules"
fields = { title = { type = "text", weight = 3 }, body = "text", price = "integer" }
[collections.others]
table = "items"
fields = { title = "text" }
[analytics]
flush_interval = "100ms"
[http]
cors_origins = ["*"]
"""


def add_keys(cluster):
    with cluster.config_path.open("a") as config:
        config.write(f'\n[keys.shopper]\nsecret = "{SHOPPER}"\ncollections = ["items"]\n')
        config.write(f'\n[keys.operator]\nsecret = "{OPERATOR}"\nadmin = true\n')
    cluster.key = OPERATOR


def run_in_node(file, cluster, **site):
    site |= {"database": cluster.primary.url, "nodes": [{"url": node.url, "pid": node.pid} for node in cluster.nodes]}
    command = ["node", "--test-reporter=spec", HERE / file]
    done = subprocess.run(command, env=os.environ | {"FRESHET_SITE": json.dumps(site)}, capture_output=True, text=True)
    print(done.stdout)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.fixture
def market(make_cluster):
    cluster = make_market(make_cluster, columns=2)
    with cluster.primary.connect() as db:
        generate(db, 300)
        upload_photos(db, cluster.directory)
        db.execute("update items set ends_at = ends_at + interval '1 hour'")  # none ends during a test
    return cluster


@pytest.mark.parametrize("file", ["storefront.js", "bidding.js", "saving.js", "outages.js"])
def test_storefront(market, file):
    with serving_storefront(market.primary, market.directory) as shop:
        configure(market, shop.origins)
        market.start(replicas=2).start_worker()
        shop.nodes = [node.url for node in market.nodes]
        run_in_node(file, market, shop=shop.url)


@contextmanager
def serving_checkout():
    checkout = partial(SimpleHTTPRequestHandler, directory=HERE.parents[1])
    with serving(ThreadingHTTPServer(("127.0.0.1", 0), checkout)) as files:
        yield f"http://127.0.0.1:{files.server_port}"


def load_variants(database, export):
    """Shopify describes a product in its first row only, and gives further images rows without a price."""
    products = {}
    with export.open(encoding="utf-8-sig", newline="") as file:
        for row in csv.DictReader(file):
            product = products.setdefault(row["Handle"], row)
            if row["Variant Price"]:
                database.sql(
                    "insert into variants values (default, %s, %s, %s, %s, %s, jsonb_build_object('value', %s::text))",
                    [product[name] for name in ("Handle", "Title", "Body (HTML)", "Vendor")]
                    + [row["Variant Price"], row["Option1 Value"]],
                )


def test_instantsearch_over_variants(make_cluster, shared):
    cluster = make_cluster(VARIANTS_CONFIG, VARIANTS_SCHEMA, columns=2)
    for export in sorted(shared.glob("data/imports/shopify-*.csv")):
        load_variants(cluster.primary, export)
    with serving_checkout() as origin:
        cluster.configure(f'{VARIANTS_CONFIG}[http]\ncors_origins = ["{origin}"]\n')
        run_in_node("variants.js", cluster.start(), files=origin)


def test_instantsearch(market):
    with serving_checkout() as origin:
        configure(market, [origin])
        add_keys(market)
        run_in_node("instantsearch.js", market.start(), files=origin, key=SHOPPER)


def test_console_for_tuning(make_cluster):
    with serving_checkout() as origin:
        run_in_node("tuning.js", make_cluster(TUNING_CONFIG, TUNING_SCHEMA).start(), files=origin)


def test_console(market):
    add_keys(market)
    market.start(replicas=2).start_worker()
    reindex = [str(market.programs / "freshetctl"), "reindex", "--no-wait", "--config", str(market.config_path)]
    run_in_node("console.js", market, shopper=SHOPPER, operator=OPERATOR, reindex=reindex, env=market.env)
