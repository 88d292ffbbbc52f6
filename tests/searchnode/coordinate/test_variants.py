"""Groups, folds, collations and aggregates agree with PostgreSQL, on one column and on several, while rows change."""

import os
import random
from datetime import datetime, timedelta
from decimal import Decimal
from fractions import Fraction

import pytest

from tests.searchnode.coordinate import variants
from tests.searchnode.coordinate.variants import FOLDED, compared

SEEDS = range(int(os.environ.get("FRESHET_TEST_SEEDS", 3)))
IDS = range(3600)  # enough for segments with value orders on three columns


class Shop:
    def __init__(self, cluster, db):
        self.cluster, self.db = cluster, db

    def rows(self, query):
        return self.db.execute(query.replace("%", "%%"), []).fetchall()

    def ask(self, search, route="search", **more):
        body = search.parameters | {"after_xid": self.xid, "timeout_ms": 60_000} | more
        answer = self.dice.choice(self.cluster.nodes).request(
            "POST", f"/v1/collections/{search.collection}/{route}", body
        )
        assert answer.status == 200, answer.text
        return answer.json(parse_float=Decimal)

    def searches(self, seed, count):
        """Each after some writes of its own, which it is the first to wait for."""
        self.dice = random.Random(seed)
        for _ in range(count):
            variants.write_randomly(self.db, self.dice, 8, IDS)
            self.xid = self.cluster.primary.write()
            search = variants.random_search(self.dice)
            print(search)
            yield search


@pytest.fixture(scope="module", params=[1, 3], ids=["1 column", "3 columns"])
def shop(request, make_module_cluster, postgres):
    if not postgres.has_icu:
        pytest.skip("this server was built without ICU")
    cluster = make_module_cluster(variants.CONFIG, variants.SCHEMA, columns=request.param)
    dice = random.Random(request.param)
    with cluster.primary.connect() as db:
        with db.transaction(), db.pipeline():
            for id in IDS:
                variants.insert(db, id, variants.random_values(dice))
        yield Shop(cluster.start(), db)
    cluster.stop()


def heads(shop, search):
    """The first variant of each group, with the size of the group."""
    return shop.rows(
        f"""select id::text as hit, size from (
              select distinct on (unit) *, count(*) over (partition by unit) as size from {search.matches}
              order by unit, {search.order}) heads order by {search.order}"""
    )


def hits_of(answer):
    return [(hit["id"], hit.get("group_count", 1)) for hit in answer["hits"]]


def value_counts(shop, search, field, limit):
    """A folded value has its commonest spelling."""
    spelled = {"tags": "unnest(tags)", "specifics.size": "specifics ->> 'size'"}.get(field, field)
    value = compared(field).replace(field, "spelling") if field in variants.COMPARED.keys() & FOLDED else "spelling"
    value = 'fold(spelling) collate "C"' if field == "tags" else value
    label = 'mode() within group (order by spelling collate "C")' if field in FOLDED else "min(spelling)"
    return shop.rows(
        f"""select {label}, count(distinct unit)
          from (select distinct id, unit, {spelled} as spelling from {search.matches}) v
            where spelling is not null group by {value} order by 2 desc, {value} limit {limit}"""
    )


@pytest.mark.parametrize("seed", SEEDS)
def test_pages_totals_and_facets(shop, seed):
    for search in shop.searches(seed, 14):
        offset, limit = shop.dice.choice([0, 0, 7, 130]), shop.dice.choice([1, 24, 300])
        facets = shop.dice.sample(["brand", "name", "maker", "colour", "tags", "stock", "specifics.size"], 3)
        expected = heads(shop, search)
        answer = shop.ask(search, offset=offset, limit=limit, facets=facets, facet_limit=50, fields=[])
        assert (hits_of(answer), answer["total"]) == (expected[offset : offset + limit], len(expected))
        for field in facets:
            found = [(bucket["value"], bucket["count"]) for bucket in answer["facets"][field]]
            assert found == value_counts(shop, search, field, 50), field
        assert hits_of(shop.ask(search, limit=24, total="none", fields=[])) == expected[:24]


@pytest.mark.parametrize("seed", SEEDS)
def test_a_cursor_gives_each_group_once(shop, seed):
    for search in shop.searches(100 + seed, 5):
        expected = heads(shop, search)
        found, page = [], {"next": ""}
        while page["next"] is not None:
            page = shop.ask(search, cursor=page["next"], limit=min(1000, 1 + len(expected) // 4), fields=[])
            found += hits_of(page)
        assert found == expected


@pytest.mark.parametrize("seed", SEEDS)
def test_by_relevance_each_product_shows_its_best_variant(shop, seed):
    for search in shop.searches(200 + seed, 6):
        search.parameters |= {"sort": [], "q": "zebra linen", "match": "any", "boost": ["", "1 + stock"][seed % 2]}
        unit = dict(shop.rows(f"select id::text, {search.unit} from variants"))
        best = {}
        for hit in shop.ask(search, distinct=False, group_by="", limit=1000, fields=[])["hits"]:
            best.setdefault(unit[hit["id"]], (hit["id"], hit["score"]))
        for total in ["exact", "none"]:
            found = shop.ask(search, limit=min(24, len(best)), total=total, fields=[])["hits"]
            assert [(hit["id"], hit["score"]) for hit in found] == list(best.values())[:24]


@pytest.mark.parametrize("seed", SEEDS)
def test_details_of_groups(shop, seed):
    for search in shop.searches(300 + seed, 10):
        if search.unit == "id":
            continue
        details = {"group_hits": 3, "group_stats": "price", "group_values": "colour,brand"}
        answer = shop.ask(search, limit=12, offset=2, fields="brand", refine="stock < 4", facets="stock", **details)
        search.where += " and stock < 4"
        groups = shop.rows(
            f"""select (array_agg(id::text order by {search.order}))[:3], count(*), min(price), max(price),
                       array_remove(array_agg(distinct colour), null), count(distinct fold(brand))
                from {search.matches} group by unit"""
        )
        by_head = {group[0][0]: group for group in groups}
        assert [
            (
                [member["id"] for member in hit["group_hits"]],
                hit["group_count"],
                *hit["group_stats"]["price"].values(),
                hit["group_values"]["colour"],
                len(hit["group_values"]["brand"]),
            )
            for hit in answer["hits"]
        ] == [by_head[id] for id, _ in heads(shop, search)[2:14]]
        spellings = dict(shop.rows("select id::text, brand from variants"))
        for member in (member for hit in answer["hits"] for member in hit["group_hits"]):
            assert member["doc"]["brand"] == spellings[member["id"]]


@pytest.mark.parametrize("seed", SEEDS)
def test_aggregates(shop, seed):
    exact = {
        "count(*)": None,
        "count(brand)": None,
        "sum(price)": None,
        "SUM(stock)": None,
        "min(price)": None,
        "max(stock)": None,
        "count(distinct product)": None,
        "count(distinct colour)": None,
        "count(distinct weight)": None,
        "count(distinct handle)": "count(distinct fold(handle))",
        "count(distinct specifics.size)": "count(distinct specifics ->> 'size')",
        "sum(specifics.inches)": "sum((specifics ->> 'inches')::int)",
    }
    for search in shop.searches(400 + seed, 6):
        found = shop.ask(search, limit=0, aggregates=[*exact, "avg(price)", "sum(weight) AS load"])["aggregates"]
        selected = ", ".join(sql or name for name, sql in exact.items())
        *expected, mean, weights = shop.rows(
            f"select {selected}, avg(price), array_agg(weight) filter (where weight is not null) from {search.matches}"
        )[0]
        assert [found[name] for name in exact] == expected
        assert found["avg(price)"] == (mean and pytest.approx(mean, rel=Decimal("1e-14")))
        # PostgreSQL rounds a sum of doubles at each step.
        assert (weights and float(found["load"])) == (weights and float(sum(map(Fraction, weights))))


@pytest.mark.parametrize("seed", SEEDS)
def test_histograms(shop, seed):
    histograms = {
        "price(interval=12.5)": ("floor(price / 12.5) * 12.5", Decimal("12.5")),
        "specifics.inches(interval=8)": ("(specifics ->> 'inches')::int / 8 * 8", 8),
        "listed(interval='1 day')": ("date_trunc('day', listed, 'UTC')", timedelta(days=1)),
        "listed(interval='1 week')": ("date_trunc('week', listed, 'UTC')", timedelta(weeks=1)),
        "listed(interval='3 months')": ("date_trunc('quarter', listed, 'UTC')", None),
    }
    for search in shop.searches(500 + seed, 4):
        answer = shop.ask(search, limit=0, facets=[f"{facet} AS f{i}" for i, facet in enumerate(histograms)])
        for (start, width), buckets in zip(histograms.values(), answer["facets"].values(), strict=True):
            read = datetime.fromisoformat if "listed" in start else Decimal
            assert [(read(bucket["from"]), bucket["count"]) for bucket in buckets if bucket["count"]] == shop.rows(
                f"select {start}, count(distinct unit) from {search.matches}"
                f" where {start} is not null group by 1 order by 1"
            )
            assert [bucket["to"] for bucket in buckets[:-1]] == [bucket["from"] for bucket in buckets[1:]]
            assert all(read(bucket["to"]) - read(bucket["from"]) == width for bucket in buckets if width)


def test_suggestions_count_products(shop):
    for search in shop.searches(600, 8):
        field = variants.DISTINCT[search.collection]
        search.parameters, search.where = {"q": "wool j", "filter": "stock > 1"}, "stock > 1"
        unit = f"coalesce(({compared(field)})::text, '#' || id)" if field else "id"
        for distinct, counted in [(None, unit), (False, "id")]:
            [(count,)] = shop.rows(
                f"select count(distinct {counted}) from variants"
                " where stock > 1 and title ~ 'wool' and title ~ 'jacket'"
            )
            found = shop.ask(search, "suggest", distinct=distinct)["suggestions"]
            assert found == [{"text": "wool jacket", "count": count}]


def test_variants_that_moved_are_found_by_id_and_verify_finds_no_drift(shop):
    xid = shop.cluster.primary.write("update variants set product = id % 7, handle = id % 5 where id < 40")
    for id, brand in shop.rows("select id, brand from variants where id < 40"):
        answer = shop.cluster.node.get(f"/v1/collections/by_product/docs/{id}", after_xid=xid, timeout_ms=60_000)
        assert answer.json()["doc"]["brand"] == brand
    shop.cluster.ctl("verify")
