"""Tables as users have them: any names, keys and column types, under any session defaults."""

from decimal import Decimal

import pytest
from localcluster import wait_until

from tests.support.capture import await_stall, documents, status, values

SCHEMA = """
create schema "My Shop";
create domain amount as numeric(12, 3);
create domain labels as text[];
create type wear as enum ('new', 'used');
create table "My Shop"."Order ""Lines"" (2)" ("Line No" smallint primary key, "select" text);
create table kinds (
  id integer primary key, words varchar(80), wear wear, labels labels, sizes integer[], shelf text, count bigint,
  price amount, exact numeric, ratio real, ok boolean, at timestamptz, naive timestamp, day date, lat numeric,
  lon float8, specifics jsonb, extra json
);
create table by_text (id text primary key, price integer);
create table by_uuid (id uuid primary key, price integer);
create table by_day (id date primary key, price integer);
create table by_parts (shop integer, code text, at timestamptz, price integer, primary key (shop, code, at));
do $$ begin
  create collation folded (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
exception when feature_not_supported then
  create collation folded from "C";
end $$;
create table by_folded (id text collate folded primary key, price integer);
insert into by_folded select case n % 2 when 0 then upper(md5(n::text)) else md5(n::text) end, n
from generate_series(1, 300) n;
insert into by_parts select n % 3, 'c' || n % 50, '2026-01-01Z'::timestamptz + n * interval '1 h', n
from generate_series(1, 300) n;
create table repeated (id integer, price integer);
create index on repeated (id);
create table grown (id integer primary key, price integer);
"""
CONFIG = """
[collections.lines]
table = '"My Shop"."Order ""Lines"" (2)"'
fields.choice = { type = "keyword", column = "select" }

[collections.kinds]
table = "kinds"
[collections.kinds.fields]
words = "text"
wear = "keyword"
labels = "keyword"
sizes = "keyword"
shelf = "path"
count = "integer"
price = { type = "decimal", scale = 3 }
exact = "decimal"
ratio = "float"
ok = "boolean"
at = "timestamp"
naive = "timestamp"
day = "timestamp"
place = { type = "geo", lat = "lat", lon = "lon" }
specifics = "attributes"
extra = "json"

[collections.repeated]
table = "repeated"
key = "id"
fields.price = "integer"
""" + "".join(
    f'[collections.{name}]\ntable = "{name}"\nfields.price = "integer"\n'
    for name in ("by_text", "by_uuid", "by_day", "by_parts", "by_folded", "grown")
)


@pytest.fixture(scope="module")
def cluster(make_module_cluster):
    cluster = make_module_cluster(CONFIG, SCHEMA, columns=2)
    for setting in ("timezone = 'Asia/Kathmandu'", "datestyle = 'SQL, DMY'", "extra_float_digits = -3"):
        cluster.primary.sql(f"alter database {cluster.primary.name} set {setting}")
    cluster.primary.close()
    return cluster.start()


def present(document):
    return {field: value for field, value in document.items() if value is not None}


def problems(cluster, collection):
    return {row["id"]: row["problem"] for row in status(cluster)["set_aside"] if row["collection"] == collection}


def test_names_may_need_quotes(cluster):
    cluster.primary.sql("""insert into "My Shop"."Order ""Lines"" (2)" values (-1, 'a')""")
    assert documents(cluster, "lines") == {"-1": {"choice": "a"}}


def test_every_field_type_arrives_and_can_become_null(cluster):
    cluster.primary.sql(
        """
        insert into kinds values (1, 'Größe 😀', 'used', '{a,NULL,"b c"}', '{{1,2},{3,4}}', 'A > B',
          9007199254740993, 19.99, 2.675, 0.1, false, '2026-03-04 05:06:07.000008+01', '2026-03-04 05:06', '2026-03-04',
          48.1, 11.123456789012, '{"size": ["S", "M"]}', '[1, {"a": null}]')
        """
    )
    assert documents(cluster, "kinds")["1"] == {
        "words": "Größe 😀",
        "wear": "used",
        "labels": ["a", "b c"],
        "sizes": ["1", "2", "3", "4"],
        "shelf": "A > B",
        "count": 9007199254740993,
        "price": Decimal("19.99"),
        "exact": Decimal("2.68"),
        "ratio": Decimal("0.1"),
        "ok": False,
        "at": "2026-03-04T04:06:07.000008Z",
        "naive": "2026-03-04T05:06:00Z",
        "day": "2026-03-04T00:00:00Z",
        "place": {"lat": Decimal("48.1"), "lon": Decimal("11.123456789012")},
        "specifics": {"size": ["S", "M"]},
        "extra": [1, {"a": None}],
    }
    cluster.primary.sql("delete from kinds where id = 1; insert into kinds (id, lat) values (1, 5)")
    assert present(documents(cluster, "kinds")["1"]) == {}


def test_nan_is_null_and_infinity_is_beyond_all(cluster):
    cluster.primary.sql(
        """
        insert into kinds (id, exact, ratio, at)
        values (2, 'NaN', 'NaN', null), (3, 1, 'Infinity', 'infinity'), (4, 1, '-Infinity', '-infinity')
        """
    )
    assert present(documents(cluster, "kinds")["2"]) == {}
    assert list(documents(cluster, "kinds", filter="ratio > 1e300 AND at > '9999-01-01'")) == ["3"]
    assert list(documents(cluster, "kinds", filter="ratio < -1e300 AND at < '0001-01-01'")) == ["4"]


def test_a_value_that_its_field_cannot_hold_sets_the_row_aside(cluster):
    cluster.primary.sql(
        """
        insert into kinds (id, exact, lat, lon, specifics, shelf) values
          (11, 1e30, 0, 0, null, null), (12, 1, 91, 0, null, null), (13, 1, 0, 0, '[1]', null),
          (14, 1, 0, 0, null, repeat('x', 16000000)), (15, 1, 0, 0, 'null', null)
        """
    )
    assert list(documents(cluster, "kinds", filter="_id > 10")) == ["15"]
    listed = wait_until(lambda: problems(cluster, "kinds"))
    assert listed.keys() == {"11", "12", "13", "14"}
    for id, words in {"11": '"exact"', "12": "latitude 91", "13": "not an object", "14": "the limit is"}.items():
        assert words in listed[id]
    cluster.primary.sql("delete from kinds where id > 10")


def test_text_keys_hold_any_characters(cluster):
    ids = ["", " ", "NULL", 'a"b', "a\\b", "{a,b}", "it's", "line\nbreak", "ü😀", "A", "a"]
    cluster.primary.sql("insert into by_text select unnest(%s::text[]), 1", [ids])
    assert values(cluster, "price", "by_text") == dict.fromkeys(ids, 1)
    cluster.primary.sql("update by_text set price = 2; delete from by_text where id = ''")
    assert values(cluster, "price", "by_text") == dict.fromkeys(ids[1:], 2)


def test_uuid_keys(cluster):
    cluster.primary.sql("insert into by_uuid select gen_random_uuid(), n from generate_series(1, 50) n")
    cluster.primary.sql("update by_uuid set id = gen_random_uuid() where price < 10")
    assert values(cluster, "price", "by_uuid") == dict(cluster.primary.sql("select id::text, price from by_uuid"))


def test_a_date_key_does_not_depend_on_the_writer_s_datestyle(cluster):
    cluster.primary.sql("insert into by_day values ('03/04/2026', 1), ('04/03/2026', 2)")
    cluster.primary.sql("delete from by_day where price = 2")
    assert values(cluster, "price", "by_day") == {"2026-04-03": 1}


def test_composite_keys_are_scanned_and_followed(cluster):
    assert sorted(values(cluster, "price", "by_parts").values()) == list(range(1, 301))
    cluster.primary.sql("delete from by_parts where price > 2; update by_parts set code = 'x,\"' where price = 2")
    assert values(cluster, "price", "by_parts") == {
        '[1,"c1","2026-01-01 01:00:00+00"]': 1,
        '[2,"x,\\"","2026-01-01 02:00:00+00"]': 2,
    }


def test_a_key_that_ignores_case_is_scanned_in_full_and_can_change_its_case(cluster, postgres):
    if not postgres.has_icu:
        pytest.skip("this server was built without ICU")
    for change in ("select", "update by_folded set id = upper(id)"):
        cluster.primary.sql(change)
        assert values(cluster, "price", "by_folded") == dict(cluster.primary.sql("select id, price from by_folded"))


def test_a_key_with_several_rows_is_set_aside_and_a_null_key_is_no_document(cluster):
    cluster.primary.sql("insert into repeated values (1, 1), (1, 2), (2, 3), (null, 4)")
    assert values(cluster, "price", "repeated") == {"2": 3}
    assert "several rows" in wait_until(lambda: problems(cluster, "repeated"))["1"]
    cluster.primary.sql("delete from repeated where price = 1")
    assert values(cluster, "price", "repeated") == {"1": 2, "2": 3}


def test_a_key_may_grow_but_not_change_its_kind(cluster):
    cluster.primary.sql("alter table grown alter id type bigint; insert into grown values (5000000000, 1)")
    assert values(cluster, "price", "grown") == {"5000000000": 1}
    cluster.primary.sql("alter table grown alter id type text")
    await_stall(cluster, "grown", "freshetctl reindex")
