"""The demo as a user runs it: from the checkout, and from the Debian package."""

import csv
import json
import os
import re
import signal
import subprocess
import tempfile
import tomllib
import urllib.request
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path
from urllib.parse import urlencode

import psycopg
import pytest
from localcluster import Process, wait_until
from localcluster.cluster import PROGRAMS

DEMO = Path(__file__).resolve().parents[2] / "scripts" / "demo"
ENV = {"FRESHET_BIN": str(PROGRAMS)}

ITEMS = "id,title,seller_id,start_price,ends_at\n1,Teapot,1,9.50,2001-12-13T18:00:00Z\n"
BIDS = "item_id,bidder_id,amount,placed_at\n1,7,12.00,2001-12-03T05:00:00Z\n"


@contextmanager
def running(folder, *command, until):
    """Gives the demo's output so far, then presses Ctrl-C and checks that nothing is left."""
    with tempfile.TemporaryDirectory() as scratch:
        os.chmod(scratch, 0o755)  # for PostgreSQL, which does not run as root
        demo = Process([*command, "--port", 0], folder / "demo.log", ENV | {"TMPDIR": scratch})
        try:
            wait_until(lambda: until in demo.log() or demo.exit_code is not None, "the demo", 400)
            assert demo.exit_code is None, demo.log()
            assert len(working_in(scratch)) >= 7
            yield demo.log()
        finally:
            code = demo.stop(signal.SIGINT, timeout=120)
        assert code == 0, demo.log()
        assert os.listdir(scratch) == []
        wait_until(lambda: not working_in(scratch), "the demo's processes to end")


def working_in(folder):
    """The processes whose working directory is, or was, below `folder`."""
    found = []
    for link in Path("/proc").glob("[0-9]*/cwd"):
        try:
            if os.readlink(link).startswith(folder):
                found.append(link.parent.name)
        except OSError:
            continue
    return found


def fetch(url):
    with urllib.request.urlopen(url) as answer:
        return answer.read().decode()


def all_hits(node, **params):
    while True:
        page = json.loads(fetch(f"{node}/v1/collections/items/search?{urlencode(params)}"), parse_float=Decimal)
        yield from (
            (page["total"], int(hit["id"]), hit["doc"]["price"], hit["doc"]["bid_count"]) for hit in page["hits"]
        )
        if not page["next"]:
            return
        params["cursor"] = page["next"]


def nodes_of(output):
    return re.search(r"Nodes +(.*)", output)[1].split()


def test_after_the_real_bids_every_node_agrees_with_sql(tmp_path, shared):
    files = shared / "data" / "ebay-2001"
    with (files / "items.csv").open(encoding="utf-8", newline="") as file:
        published = {int(row["id"]): (Decimal(row["price"]), int(row["bid_count"])) for row in csv.DictReader(file)}
    options = ["--items", files / "items.csv", "--bids", files / "bids.csv", "--rate", 5000]

    with running(tmp_path, DEMO, *options, until="Replayed") as output:
        assert "14,991 auctions" in output and "7,620 bids placed, 0 refused" in output
        assert len(nodes_of(output)) == 4
        with psycopg.connect(re.search(r"psql '(.*)'", output)[1]) as db:
            assert {row[0]: row[1:] for row in db.execute("select id, price, bid_count from items")} == published
            for where, order in [
                ("price >= 0", "price desc"),
                ("bid_count > 0", "bid_count desc, price asc"),
                ("price between 20 and 30", "ends_at asc"),
            ]:
                query = f"select count(*) over (), id, price, bid_count from items where {where} order by {order}, id"
                expected = db.execute(query).fetchall()
                sort = order.replace(", ", ",").replace(" ", ":")
                for node in nodes_of(output):
                    assert (
                        list(all_hits(node, filter=where, sort=sort, fields="price,bid_count", limit=1000)) == expected
                    )


def test_the_semantic_demo_finds_gloves_by_meaning(tmp_path):
    with running(tmp_path, DEMO, "--semantic", "--listings", 200, until="Ctrl-C") as output:
        query = urlencode({"q": "something to keep my hands warm", "limit": 5})

        def by_meaning():  # A busy host may take longer than query_timeout at first.
            result = json.loads(fetch(f"{nodes_of(output)[0]}/v1/collections/items/search?{query}"))
            return result["semantic"]["used"] and result["hits"]

        assert ["gloves" in hit["doc"]["title"] for hit in wait_until(by_meaning)] == 5 * [True]


def test_files_from_a_spreadsheet_load_like_clean_ones(tmp_path):
    items = "\ufeffAuctions\r\nID;Title;Seller ID;Start Price;Ends At\r\n1;Théière;1;9,50;13.12.2001 18:00\r\n;;;;\r\n"
    (tmp_path / "items.csv").write_bytes(items.encode())
    (tmp_path / "bids.csv").write_text(BIDS + "1,8,11.00,2001-12-04T05:00:00Z\n")
    with running(tmp_path, DEMO, "--items", "items.csv", "--bids", "bids.csv", until="Replayed") as output:
        assert "Refused 11.00 on item 1: Someone has already bid 12.00 USD" in output
        assert list(all_hits(nodes_of(output)[0], q="théière")) == [(1, 1, 12, 1)]


@pytest.mark.parametrize(
    "items, bids, message",
    [
        (ITEMS.replace("9.50", "cheap"), BIDS, r"items.csv.*line 2.*start_price.*cheap"),
        (ITEMS, BIDS.replace("\n1,", "\n5,"), r"bids.csv.*line 2"),
    ],
)
def test_a_bad_file_is_named_with_its_line(tmp_path, items, bids, message):
    (tmp_path / "items.csv").write_text(items)
    (tmp_path / "bids.csv").write_text(bids)
    demo = Process([DEMO, "--items", "items.csv", "--bids", "bids.csv", "--port", 0], tmp_path / "demo.log", ENV)
    assert demo.wait(300) == 2 and re.search(message, demo.log(), re.DOTALL), demo.log()


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    """The Debian package, unpacked outside the checkout."""
    folder = tmp_path_factory.mktemp("package")
    subprocess.run(["cpack", "--config", PROGRAMS.parent / "CPackConfig.cmake", "-B", folder], check=True)
    [deb] = folder.glob("freshet_*.deb")
    subprocess.run(["dpkg-deb", "--raw-extract", deb, folder / "root"], check=True)
    return folder / "root"


def test_the_packaged_demo_serves_the_storefront_and_places_bids(package, tmp_path):
    assert "libpq5" in (package / "DEBIAN" / "control").read_text()
    assert "--model" in subprocess.check_output([package / "usr/bin/freshet-embedder", "--help"], text=True)
    with running(tmp_path, package / "usr/bin/freshet-demo", "--listings", 10, until="Ctrl-C") as output:
        assert str(package / "usr/bin/freshetctl") in output
        assert "Going Twice" in fetch(re.search(r"Storefront +(\S+)", output)[1])
        assert "hits" in json.loads(fetch(re.search(r"curl '(.*)'", output)[1]))
        first = list(all_hits(nodes_of(output)[0]))
        wait_until(lambda: list(all_hits(nodes_of(output)[0])) != first, "a simulated bid")


def test_the_packaged_config_works_with_every_comment_switched_on(package, make_cluster):
    config = re.sub(r"(?m)^#(?=\S)", "", (package / "usr/share/freshet/freshet.toml").read_text())
    config = re.sub(r"(?m)^port = .*\n", "", config)
    assert set(tomllib.loads(config)) >= {"cluster", "keys", "collections", "consumers", "jobs"}
    cluster = make_cluster(config, "create table books (id int primary key, title text, year int)")
    cluster.primary.sql("insert into books values (1, 'Middlemarch', 1871)")
    cluster.programs = package / "usr/bin"
    cluster.key = "s" * 48
    cluster.env |= {"STOREFRONT_KEY": cluster.key, "ADMIN_KEY": "a" * 48}
    assert cluster.start().node.ids("books", q="middlemarch") == ["1"]
