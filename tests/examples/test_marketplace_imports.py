"""The example's import jobs, on files as they are published. The expected values come from Python's own readers."""

import csv
import shutil
from datetime import date, datetime, timedelta
from decimal import Decimal
from xml.etree import ElementTree

import pytest

from tests.examples.market import list_item, make_market


@pytest.fixture(scope="module")
def started(make_module_cluster):
    return make_market(make_module_cluster).start()


@pytest.fixture
def market(started):
    started.primary.sql("delete from rates; delete from categories; delete from products")
    return started


def run_twice(market, job, table):
    """The second run must write no row."""
    versions = f"select md5(string_agg(concat(ctid, xmin), ' ' order by ctid)) from {table}"
    market.ctl("jobs", "run", job)
    before = market.primary.sql(versions)
    market.ctl("jobs", "run", job)
    assert market.primary.sql(versions) == before


def feed(market, shared, name, saved_as=None):
    return shutil.copyfile(shared / "data" / "imports" / name, market.directory / "feeds" / (saved_as or name))


def rates(market):
    # As one value, which the driver reads many times faster than 200,000 rows.
    rows = market.primary.value("select json_agg(array[currency, day::text, rate::text]) from rates")
    return {(currency, date.fromisoformat(day)): Decimal(rate) for currency, day, rate in rows}


@pytest.mark.parametrize(
    "job, name, day_format",
    [("rates", "eurofxref.csv", "%d %B %Y"), ("rates_history", "eurofxref-hist.csv", "%Y-%m-%d")],
)
def test_rates_from_csv(market, shared, job, name, day_format):
    expected = {}
    with feed(market, shared, name).open() as file:
        for row in csv.DictReader(file, skipinitialspace=True):
            day = datetime.strptime(row.pop("Date"), day_format).date()
            expected |= {(code, day): Decimal(rate) for code, rate in row.items() if rate not in ("", "N/A")}
    run_twice(market, job, "rates")
    assert expected and rates(market) == expected


def test_rates_from_xml(market, shared):
    day = ElementTree.parse(feed(market, shared, "eurofxref-daily.xml")).find(".//*[@time]")
    run_twice(market, "rates_xml", "rates")
    quotes = {(quote.get("currency"), date.fromisoformat(day.get("time"))): Decimal(quote.get("rate")) for quote in day}
    assert quotes and rates(market) == quotes


def test_taxonomy(market, shared):
    lines = feed(market, shared, "taxonomy-with-ids.en-US.txt").read_text(encoding="utf-8").splitlines()
    expected = {int(number): path for number, path in (line.split(" - ", 1) for line in lines[1:])}
    run_twice(market, "taxonomy", "categories")
    assert len(expected) == 5582 and dict(market.primary.sql("select * from categories")) == expected


@pytest.mark.parametrize("name", ["shopify-home-and-garden.csv", "shopify-jewelry.csv"])
def test_shopify_export(market, shared, name):
    with feed(market, shared, name, "products_export.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    titles = {row["Handle"]: row["Title"].strip() for row in rows if row["Title"]}
    expected = [
        (row["Handle"], row["Option1 Value"], titles[row["Handle"]], Decimal(row["Variant Price"]))
        for row in rows
        if row["Variant Price"]
    ]
    run_twice(market, "products", "products")
    assert len(titles) == 20
    assert sorted(market.primary.sql("select handle, variant, title, price from products")) == sorted(expected)
    assert market.node.search("products", after_xid=market.primary.write())["total"] == len(expected)


def test_variants_inherit_from_their_product_and_pictures_are_not_variants(market):
    (market.directory / "feeds" / "products_export.csv").write_text(
        "Handle,Title,Body (HTML),Vendor,Type,Tags,Published,Option1 Value,Option2 Value,Variant Price,Image Src\n"
        'mug,Mug,"<p>Salt &amp; <b>pep</b>per</p>\n<p>Tall</p>",Acme,Kitchen,"Clay, Blue",true,Blue,Large,9.5,a.jpg\n'
        "mug,,,,,,,Blue,Small,7,\n"
        "mug,,,,,,,,,,b.jpg\n"
    )
    run_twice(market, "products", "products")
    assert market.primary.sql("select variant, title, description, tags, price from products order by 1") == [
        ("Blue / Large", "Mug", "Salt & pepper Tall", ["Clay", "Blue"], Decimal("9.5")),
        ("Blue / Small", "Mug", "Salt & pepper Tall", ["Clay", "Blue"], 7),
    ]


def test_new_rates_reorder_listings_in_several_currencies(market):
    with market.primary.connect() as db:
        for currency in ("USD", "EUR", "GBP"):
            list_item(db, currency=currency)

    def prices_after(line):
        (market.directory / "feeds" / "eurofxref.csv").write_text(f"Date, USD, GBP, \n{line}, \n")
        market.ctl("jobs", "run", "rates")
        hits = market.node.search("items", sort="price_usd:asc", after_xid=market.primary.write())["hits"]
        return [(hit["doc"]["currency"], hit["doc"]["price_usd"]) for hit in hits]

    assert prices_after("2 March 2099, 1.2, 0.8") == [("USD", 10), ("EUR", 12), ("GBP", 15)]
    assert prices_after("3 March 2099, 0.9, 1.125") == [("GBP", 8), ("EUR", 9), ("USD", 10)]
    assert prices_after("1 March 2099, 2, 1") == [("GBP", 8), ("EUR", 9), ("USD", 10)]


def test_rates_are_imported_into_a_table_that_the_planner_takes_for_empty(market):
    """As after an import during which autovacuum analysed the table: a nested loop over it would take minutes."""
    with market.primary.connect() as db, db.transaction():
        db.execute(
            "insert into rates select 'USD', date '1900-01-01' + n, 1 from generate_series(1, 40000) n "
            "union all select 'GBP', date '1900-01-01' + n, 2 from generate_series(1, 40000) n"
        )
        market.primary.sql("analyze rates")
    days = "".join(f"{date(1900, 1, 2) + timedelta(n)},1.2,0.8\n" for n in range(40_000))
    (market.directory / "feeds" / "eurofxref.csv").write_text("Date,USD,GBP\n" + days)
    market.ctl("jobs", "run", "rates")
    assert market.primary.value("select usd from currencies where code = 'GBP'") == Decimal("1.5")
