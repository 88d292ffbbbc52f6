"""The rules that `init --dry-run` shows, and what it says of hand-written ones."""

import json

import pytest

from tests.support.capture import watch_rules

SCHEMA = """
create type state as enum ('draft', 'live');
create table p (
  id bigint primary key, title text, brand_id int, parent_id bigint, tenant int, tag_ids int[], state state, hits int
);
create table v (id bigint primary key, p_id bigint not null references p, colour_id int, price int, tenant int);
create table brands (id int primary key, name text, logins int);
create table colours (id int primary key, name text, tenant int);
create table tags (id int primary key, name text);
create table taggings (tag_id int, owner text, owner_id bigint);
create table rates (code text primary key, usd int);
create table "Odd */ Name" (":id" int primary key, "p {id}" bigint, "a\\ b" text);
create view branded as select p.*, b.name as brand, b.logins from p join brands b on b.id = p.brand_id;
create function rate() returns int language sql stable as $$ select usd from rates where code = 'EUR' $$;
create function nested() returns int language plpgsql stable as $$ begin return rate(); end $$;
create function pure(text) returns text language sql immutable as $$ select 'tags ' || $1 $$;
create function dynamic() returns int language plpgsql stable as $$
declare n int; begin execute 'select max(usd) from ' || 'ra' || 'tes' into n; return n; end $$;
"""
P = {"table": "public.p", "key": "id"}
WHOLE_V = {"table": "public.v", "key": "p_id"}
V = WHOLE_V | {"columns": ["price"]}
BY_BRAND = "select t1.id from public.p t1 where t1.brand_id = any($1::integer[])"
BRANDS = {"table": "public.brands", "key": "id", "columns": ["name"], "affects": BY_BRAND}
BY_COLOUR = "select t1.p_id from public.v t1 where t1.colour_id = any($1::integer[])"
COLOURED = (
    "select p.id, array(select c.name from v join colours c on c.id = v.colour_id where v.p_id = p.id) as x from p"
)


def rescan(table, *columns):
    return {"table": f"public.{table}", "rescan": True} | ({"columns": list(columns)} if columns else {})


@pytest.fixture(scope="module")
def cluster(make_module_cluster):
    return make_module_cluster("", SCHEMA)


def configure(cluster, source, key="id", watch=""):
    cluster.configure(
        f'[collections.c]\nsource = {json.dumps(source)}\nkey = {json.dumps(key)}\nwatch = [{watch}]\nfields.x = "text"'
    )
    return cluster


@pytest.mark.parametrize(
    "source, expected",
    [
        ("select id, brand as x from branded", [P, BRANDS]),
        ("select p.id, b.name as x from brands b right join p on b.id = p.brand_id", [BRANDS, P]),
        (
            "select id, brand as x from branded where state = 'live' and tenant = -7",
            [P, BRANDS | {"affects": BY_BRAND + " and t1.state = 'live' and t1.tenant = -7"}],
        ),
        ("select id, (select min(price) from v where p_id = p.id) as x from p", [P, V]),
        ("select id, title as x from p where not exists (select * from v where p_id = p.id and price > 1)", [P, V]),
        ("select id, title as x from p where id in (select p_id from v where price > 1)", [P, V]),
        ("select id, title as x from p where id not in (select p_id from v where price > 1)", [P, V]),
        ("select p.id, x from p, lateral (select price as x from v where p_id = p.id order by 1 limit 1) l", [P, V]),
        ("with m as (select p_id, min(price) as x from v group by 1) select id, x from p join m on p_id = id", [P, V]),
        (
            "select id, x from p full join (select p_id as id, min(price) as x from v group by 1) m using (id)",
            [P, WHOLE_V],
        ),
        (
            "select id, x from p join (select distinct on (p_id) p_id, price as x from v order by 1, 2) m on p_id = id",
            [P, V],
        ),
        (
            COLOURED,
            [
                P,
                V | {"columns": ["colour_id"]},
                {"table": "public.colours", "key": "id", "columns": ["name"], "affects": BY_COLOUR},
            ],
        ),
        (
            "select p.id, up.title as x from p left join p up on up.id = p.parent_id",
            [
                P,
                P | {"columns": ["title"], "affects": BY_BRAND.replace("brand", "parent").replace("integer", "bigint")},
            ],
        ),
        (
            "select id, array(select name from tags where id = any(tag_ids)) as x from p",
            [
                P,
                BRANDS
                | {"table": "public.tags", "affects": BY_BRAND.split("t1.brand")[0] + "t1.tag_ids && $1::integer[]"},
            ],
        ),
        (
            "select 'p' || id as id, title as x from p union all select 'b' || id, name from brands",
            [
                P
                | {
                    "columns": ["title"],
                    "affects": "select ('p')::text || changed.id::text from unnest($1::bigint[]) changed(id)",
                },
                BRANDS | {"affects": "select ('b')::text || changed.id::text from unnest($1::integer[]) changed(id)"},
            ],
        ),
        (
            'select id, (select max("a\\ b") from "Odd */ Name" where "p {id}" = p.id and ":id" > 0) as x from p',
            [P, {"table": 'public."Odd */ Name"', "key": "p {id}", "columns": [":id", "a\\ b"]}],
        ),
        (
            "select id, (select json_agg(v) from v where p_id = p.id) as x from p",
            [P, WHOLE_V],
        ),
        ("select id, pure(title) as x from p", [P]),
        ("select id, nested() as x from p", [P, rescan("rates")]),
        ("select p.id, logins as x from p join brands on lower(name) = title", [P, rescan("brands", "logins", "name")]),
        ("select id, rank() over (order by hits) as x from p", [rescan("p", "hits", "id")]),
        (
            "select id, title as x from p where id not in (select owner_id from taggings)",
            [P, rescan("taggings", "owner_id")],
        ),
    ],
)
def test_rules_are_derived(cluster, source, expected):
    assert watch_rules(configure(cluster, source))["c"] == expected


def test_a_route_goes_by_keys_although_a_tenant_s_id_is_a_shorter_way(cluster):
    source = """
        select p.id, array(select t.name from v join colours c on c.id = v.colour_id join tags t on t.id = c.id
                           where v.p_id = p.id and c.tenant = p.tenant) as x from p"""
    assert "public.v t1" in watch_rules(configure(cluster, source))["c"][2]["affects"]


def test_of_two_tables_that_need_each_other_for_the_key_one_falls_back(cluster):
    rules = watch_rules(configure(cluster, "select id, code, title as x from p, rates", ["id", "code"]))["c"]
    assert "public.rates t1" in rules[0]["affects"] and rules[1] == rescan("rates", "code")


def test_init_says_which_tables_fall_back_and_what_that_costs(cluster):
    said = configure(cluster, "select id, rate() as x from p").ctl("init", "--dry-run").stderr
    assert "public.rates falls back to a rescan, since rate() may read it" in said
    assert "re-reads the whole collection (about " in said and "public.p " not in said


def test_init_asks_for_a_rule_where_a_table_cannot_be_known(cluster):
    source = "select id, dynamic() as x from p"
    refused = configure(cluster, source).ctl("init", "--dry-run", check=False)
    assert refused.returncode == 2 and "nothing tells which tables dynamic() reads" in refused.stderr
    assert watch_rules(configure(cluster, source, watch='{table = "rates", rescan = true}'))["c"] == [
        rescan("rates"),
        P,
    ]


def test_init_warns_of_a_source_that_reads_the_clock(cluster):
    for clock in ("now()", "current_date"):
        assert (
            "reads the clock" in configure(cluster, f"select id, {clock} as x from p").ctl("init", "--dry-run").stderr
        )


def test_the_indexes_that_rules_lack_are_shown(make_cluster):
    cluster = configure(make_cluster("", SCHEMA), COLOURED)
    shown = cluster.ctl("init", "--dry-run").stdout.splitlines()
    missing = [line.removeprefix("# missing: ") for line in shown if line.startswith("# missing: ")]
    assert missing == ["create index on public.v (p_id);", "create index on public.v (colour_id);"]
    cluster.primary.sql("".join(missing))
    assert cluster.ctl("init").stderr == ""


def test_a_hand_written_entry_replaces_the_rule_of_its_table_alone(cluster):
    source = "select p.id, (select min(price) from v where p_id = p.id) as x from p join brands on lower(name) = title"
    affects = "select id from p where title in (select lower(n) from unnest($1::text[]) n)"
    configure(cluster, source, watch=f'{{table = "brands", key = "name", affects = "{affects}"}}')
    assert watch_rules(cluster)["c"] == [{"table": "public.brands", "key": "name", "affects": affects}, P, V]


def colours(affects, more=""):
    return f'{{table = "colours", affects = "{affects}"{more}}}'


@pytest.mark.parametrize(
    "watch, complaint",
    [
        ('{table = "p"}, {table = "v", key = "p_id"}', None),
        (colours("select p_id from v where colour_id = any($1)", ', columns = "name"'), None),
        (colours("select p.id from p join v on p_id = p.id where colour_id in (select unnest($1::int[]))"), None),
        (colours("select id from p where $1::int[] is not null"), None),
        ('{table = "p"}, {table = "v"}', "public.v is wrong: its `key`"),
        ('{table = "v", key = "p_id", columns = "price"}', "public.v is wrong: its `columns` omit colour_id"),
        ('{table = "v", affects = "select p_id from v where id = any($1)"}', "public.v is wrong"),
        (colours("select id from v where colour_id = any($1)"), "public.colours is wrong"),
        (colours("select p_id from v where id = any($1)"), "public.colours is wrong"),
        (colours("select p_id from v where colour_id = any($1) and price = 1"), "public.colours is wrong"),
    ],
)
def test_hand_written_entries_are_checked_against_source(cluster, watch, complaint):
    checked = configure(cluster, COLOURED, watch=watch).ctl("init", "--check", check=False)
    wrong = [line for line in checked.stdout.splitlines() if "is wrong" in line]
    assert len(wrong) == (complaint is not None) and (complaint or "") in "".join(wrong)


def test_the_rules_that_are_shown_pass_as_hand_written_ones(cluster):
    derived = watch_rules(configure(cluster, COLOURED))["c"]
    entries = ["{" + ", ".join(f"{key} = {json.dumps(value)}" for key, value in rule.items()) + "}" for rule in derived]
    assert watch_rules(configure(cluster, COLOURED, watch=", ".join(entries)))["c"] == derived
